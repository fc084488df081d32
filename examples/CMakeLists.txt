# These are ordinary OpenCL programs: they link the loader and nothing of Lanewise.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_library(loader OpenCL REQUIRED)
link_libraries(${loader})

add_executable(saxpy saxpy.c)

# conda-forge's copy of Khronos's C++ bindings does not compile as C++20.
if(NOT LANEWISE_PORTABLE)
  add_executable(image_filter image_filter.cpp)
  target_link_libraries(image_filter PRIVATE PNG::PNG)
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  add_executable(mpi_stencil mpi_stencil.c)
  target_link_libraries(mpi_stencil PRIVATE MPI::MPI_C)
endif()
