cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)

add_subdirectory(src/abi)
add_subdirectory(src/builtins)
add_subdirectory(src/compiler)
add_subdirectory(src/runtime)
add_subdirectory(src/icd)
add_subdirectory(src/cli)

enable_testing()
add_subdirectory(tests)
