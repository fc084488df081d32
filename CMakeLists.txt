cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)

# Everything that is installed, without the tests and examples.
add_custom_target(product)
foreach(part abi builtins compiler runtime icd cli)
  add_subdirectory(src/${part})
  get_directory_property(targets DIRECTORY src/${part} BUILDSYSTEM_TARGETS)
  add_dependencies(product ${targets})
endforeach()
add_subdirectory(packaging)
add_subdirectory(examples)

add_subdirectory(src/cuda)
add_subdirectory(bench)

enable_testing()
add_subdirectory(tests)
