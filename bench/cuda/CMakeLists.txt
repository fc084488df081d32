# Ordinary OpenCL programs that check and time the NVIDIA device. They and their files go to
# build/cuda, which `./dev gpu-kit` packs with the driver.
set(folder ${PROJECT_BINARY_DIR}/cuda)
find_library(loader OpenCL REQUIRED)

foreach(file algorithms.h check.cl kernels.cl litmus.cl run)
  configure_file(${file} ${folder}/${file} COPYONLY)
endforeach()

add_library(cuda_harness STATIC harness.cpp)
target_compile_options(cuda_harness PUBLIC -O1)
target_link_libraries(cuda_harness PUBLIC ${loader} lanewise_fmt ${CMAKE_DL_LIBS})
add_custom_target(cuda_programs ALL)
foreach(name check litmus replay benchmark)
  add_executable(cuda_${name} ${name}.cpp)
  set_target_properties(cuda_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder}
                        SKIP_BUILD_RPATH ON)
  target_link_libraries(cuda_${name} PRIVATE cuda_harness)
  add_dependencies(cuda_programs cuda_${name})
endforeach()

# Without nvcc, the benchmark says that it has skipped this side.
find_program(NVCC nvcc HINTS /usr/local/cuda/bin)
function(compile_with_nvcc NAME)
  add_custom_command(OUTPUT ${folder}/${NAME}.ptx DEPENDS kernels.cu algorithms.h
    COMMAND ${NVCC} -O3 -std=c++17 -arch=sm_80 -ptx ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu
            -o ${folder}/${NAME}.ptx)
  target_sources(cuda_programs PRIVATE ${folder}/${NAME}.ptx)
endfunction()
if(NVCC)
  compile_with_nvcc(nvcc)
  compile_with_nvcc(nvcc_relaxed --use_fast_math)
endif()

# The kit brings its own OpenCL loader.
if(LANEWISE_PORTABLE)
  set(kit COMPONENT gpu-kit EXCLUDE_FROM_ALL)
  file(REAL_PATH ${loader} loader_file)
  install(DIRECTORY ${folder} DESTINATION . USE_SOURCE_PERMISSIONS ${kit})
  install(PROGRAMS ${loader_file} DESTINATION cuda RENAME libOpenCL.so.1 ${kit})
  install_licences(${LANEWISE_TOOLS} ocl-icd OPTIONS ${kit})
endif()
