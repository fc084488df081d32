lanewise_sources(sources)
add_library(lanewise_cuda STATIC ${sources})
target_compile_options(lanewise_cuda PUBLIC -O1)
target_link_libraries(lanewise_cuda PUBLIC lanewise_runtime lanewise_fmt)
