# A GPU for machines without one. A program finds it through LD_LIBRARY_PATH.
set(stand_in ${PROJECT_BINARY_DIR}/tests/stand_in)
file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_library(cuda_stand_in SHARED ${sources})
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in})

function(test_on_stand_in NAME DEVICES)
  lanewise_test(${NAME} ${ARGN})
  set_property(TEST ${NAME} APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${stand_in} LANEWISE_DEVICES=${DEVICES})
endfunction()

# These need what the GPU does not offer: any of the host's memory, pipes, sub-devices, buffers' addresses.
set(cpu_only
  Buffers.KernelsFollowPointersInSharedMemory Buffers.AQuickKernelMayLaterWaitForTheHost
  Events.AWaitingHostTakesOnNoOtherWork Devices.Pipes* Devices.Partitions* Devices.SubDevices*
  UnifiedMemory.ALaunchKeepsTheBuffersThatItKnowsByAddress)
list(JOIN cpu_only : cpu_only)
test_on_stand_in(cuda_api cuda api_tests --gtest_brief=1 --gtest_filter=-${cpu_only})
test_on_stand_in(cuda_graphs cpu,cuda graphs_tests --gtest_brief=1 --gtest_filter=RandomGraphs.*)
# What a flushed denormal gives is promised only for the CPU.
file(GLOB built_ins CONFIGURE_DEPENDS ../kernels/test_builtin_*.py)
test_on_stand_in(cuda_built_ins cuda ${LANEWISE_PYTHON} -m pytest -q ${built_ins} -k "source and not flushed")
test_on_stand_in(cuda_kit cuda ${LANEWISE_PYTHON} -m pytest -q tests/cuda)
