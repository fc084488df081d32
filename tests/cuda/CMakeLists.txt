# The test links the mock, so that is the libcuda.so.1 which the launcher then finds loaded.
add_library(mock_cuda SHARED mock_driver.cpp)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(mock_cuda PRIVATE -O0)

add_custom_command(OUTPUT kernels.ptx
  COMMAND lanewise_cli compile ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl --target sm_90 -o kernels.ptx
  DEPENDS kernels.cl lanewise_cli lanewise-compiler)

add_executable(cuda_tests launcher.cpp kernels.ptx)
set_target_properties(cuda_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(cuda_tests PRIVATE KERNELS_PTX="${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx")
target_link_libraries(cuda_tests PRIVATE lanewise_cuda mock_cuda GTest::gtest_main)
lanewise_test(cuda cuda_tests --gtest_brief=1)

lanewise_test(cuda_check cuda_check)
set_tests_properties(cuda_check PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped")

# A GPU for machines without one. A program finds it through LD_LIBRARY_PATH.
set(stand_in ${PROJECT_BINARY_DIR}/tests/stand_in)
file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_library(cuda_stand_in SHARED ${sources})
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in})
lanewise_test(cuda_check_on_stand_in ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${stand_in} $<TARGET_FILE:cuda_check>)
set_tests_properties(cuda_check_on_stand_in PROPERTIES FAIL_REGULAR_EXPRESSION "^skipped")
