find_package(GTest REQUIRED)
if(LANEWISE_TEST_TOOLS)
  set(LANEWISE_PYTHON ${LANEWISE_TEST_TOOLS}/bin/python3)
  set(lit ${LANEWISE_TEST_TOOLS}/bin/lit)
  # conda-forge's GoogleTest is a shared library, so its C++ runtime must be the only one.
  string(REPLACE "-static-libstdc++ -static-libgcc" "" CMAKE_EXE_LINKER_FLAGS ${CMAKE_EXE_LINKER_FLAGS})
else()
  set(lit ${LLVM_TOOLS_BINARY_DIR}/lit)
endif()

set(driver ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/liblanewise.so)

# Adds a test that sees no OpenCL driver but ours.
function(lanewise_test NAME)
  add_test(NAME ${NAME} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${NAME} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "OCL_ICD_VENDORS=${driver};LANEWISE_BUILD_DIR=${PROJECT_BINARY_DIR};LLVM_TOOLS=${LLVM_TOOLS_BINARY_DIR}")
endfunction()

# Builds the sources in FOLDER as one GoogleTest program, FOLDER_tests, which links the libraries
# that follow and runs on an empty cache.
function(lanewise_googletest FOLDER)
  file(GLOB sources CONFIGURE_DEPENDS ${FOLDER}/*.cpp)
  add_executable(${FOLDER}_tests ${sources} private_cache.cpp)
  set_target_properties(${FOLDER}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${FOLDER}_tests PRIVATE -O0)
  target_link_libraries(${FOLDER}_tests PRIVATE GTest::gtest_main ${ARGN})
  lanewise_precompile(${FOLDER}_tests <gtest/gtest.h>
    <algorithm> <atomic> <filesystem> <functional> <numeric> <optional> <span> <thread> <variant>)
  lanewise_test(${FOLDER} ${FOLDER}_tests --gtest_brief=1)
endfunction()

lanewise_googletest(unit $<LINK_ONLY:lanewise_compiler> lanewise_llvm lanewise_runtime lanewise_fmt)
target_include_directories(unit_tests SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
find_library(loader OpenCL REQUIRED)
lanewise_googletest(api ${loader})
lanewise_googletest(graphs lanewise_entry_points lanewise_runtime)
target_sources(graphs_tests PRIVATE api/session.cpp)
if(NOT LANEWISE_PORTABLE)
  # The compiler as it is built where LLVM has no archives.
  add_executable(compiler_on_shared_llvm $<FILTER:$<TARGET_OBJECTS:lanewise-compiler>,INCLUDE,compiler_main>)
  set_target_properties(compiler_on_shared_llvm PROPERTIES LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(compiler_on_shared_llvm PRIVATE lanewise_compiler lanewise_llvm)
  include(sanitizers.cmake)
  add_subdirectory(fuzz)
endif()
add_subdirectory(cuda)

lanewise_test(lit ${LANEWISE_PYTHON} ${lit} -v tests/lit)

foreach(folder kernels cli examples project)
  lanewise_test(${folder} ${LANEWISE_PYTHON} -m pytest -q tests/${folder})
endforeach()

file(GLOB regressions CONFIGURE_DEPENDS generator/regressions/*.cl)
lanewise_test(generator ${LANEWISE_PYTHON} tests/generator/run --driver ${driver} --no-reduce --tally --count 100 ${regressions})
lanewise_test(generator_floats ${LANEWISE_PYTHON} tests/generator/run --driver ${driver} --no-reduce --floats --count 100)
foreach(target cuda spirv)
  lanewise_test(generator_${target} ${LANEWISE_PYTHON} tests/generator/run --driver ${driver} --no-reduce --through ${target} --count 40)
endforeach()

lanewise_test(cases ${LANEWISE_PYTHON} tests/cases/run ${driver})

# The longest start first, so that the others fill the remaining cores.
set_tests_properties(kernels generator cases PROPERTIES COST 100)
