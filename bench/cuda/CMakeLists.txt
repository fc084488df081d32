# Everything goes to build/cuda, a folder that runs on its own on a machine with an NVIDIA GPU.
set(folder ${PROJECT_BINARY_DIR}/cuda)
set(LANEWISE_CUDA_TARGET sm_80 CACHE STRING "The oldest GPU that the CUDA check and benchmark run on")

function(cuda_program NAME)
  add_custom_command(OUTPUT ${folder}/${NAME}.ptx
    COMMAND lanewise_cli compile ${CMAKE_CURRENT_SOURCE_DIR}/${NAME}.cl
            --target ${LANEWISE_CUDA_TARGET} -o ${folder}/${NAME}.ptx -cl-std=CL3.0 ${ARGN}
    DEPENDS ${NAME}.cl lanewise_cli lanewise-compiler)
  add_executable(cuda_${NAME} ${NAME}.cpp ${folder}/${NAME}.ptx)
  set_target_properties(cuda_${NAME} PROPERTIES OUTPUT_NAME ${NAME} RUNTIME_OUTPUT_DIRECTORY ${folder})
  target_link_libraries(cuda_${NAME} PRIVATE lanewise_cuda -static-libstdc++ -static-libgcc)
endfunction()

cuda_program(check)
cuda_program(benchmark -cl-uniform-work-group-size)

# Built only on request, since it needs nvcc.
add_custom_target(cuda_reference
  COMMAND nvcc -O3 -std=c++20 -arch=${LANEWISE_CUDA_TARGET} -shared -Xcompiler -fPIC
          ${CMAKE_CURRENT_SOURCE_DIR}/reference.cu -o ${folder}/reference.so
  DEPENDS cuda_benchmark)
