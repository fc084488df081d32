lanewise_sources(sources)
add_library(lanewise_abi STATIC ${sources})
set_target_properties(lanewise_abi PROPERTIES LINKER_LANGUAGE CXX)
