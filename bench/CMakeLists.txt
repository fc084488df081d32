# It measures x86's instructions.
if(NOT LANEWISE_ARCHITECTURE STREQUAL x86)
  return()
endif()
add_executable(costs costs.cpp)
target_include_directories(costs PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(costs PRIVATE -O2 -march=native)
