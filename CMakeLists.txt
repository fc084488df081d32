cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  find_program(CMAKE_C_COMPILER clang-22)
  find_program(CMAKE_CXX_COMPILER clang++-22)
  if(NOT CMAKE_CXX_COMPILER)
    message(FATAL_ERROR "Lanewise needs clang++-22 on the path; docs/installing.md lists the rest.")
  endif()
endif()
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
if(SKBUILD)
  return()
endif()
add_subdirectory(examples)
add_subdirectory(bench/cuda)
if(LANEWISE_PORTABLE)
  return()
endif()

add_subdirectory(bench)

enable_testing()
add_subdirectory(tests)
