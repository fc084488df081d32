# SPIR-V input needs Khronos's translator and a recent validator, which ./dev takes from conda-forge.
# They are copied out alone: beside them lie other builds of libraries that we load from the system.

if(CMAKE_CROSSCOMPILING)
  message(WARNING "Building without SPIR-V input, since the translator is for this machine.")
  return()
endif()

set(spirv_prefixes $ENV{XDG_CACHE_HOME}/lanewise-tools/spirv $ENV{HOME}/.cache/lanewise-tools/spirv)
find_library(LANEWISE_SPIRV_TRANSLATOR libLLVMSPIRVLib.so.22.1 HINTS ${spirv_prefixes} PATH_SUFFIXES lib)
find_library(LANEWISE_SPIRV_VALIDATOR SPIRV-Tools-shared HINTS ${spirv_prefixes} PATH_SUFFIXES lib)
find_path(LANEWISE_SPIRV_HEADERS spirv-tools/libspirv.h HINTS ${spirv_prefixes} PATH_SUFFIXES include)
if(NOT (LANEWISE_SPIRV_TRANSLATOR AND LANEWISE_SPIRV_VALIDATOR AND LANEWISE_SPIRV_HEADERS))
  if(LANEWISE_PORTABLE)
    message(FATAL_ERROR "The SPIR-V translator is missing; ./dev installs it.")
  endif()
  message(WARNING "Building without SPIR-V input, since the translator is missing; ./dev installs it.")
  return()
endif()

add_library(lanewise-spirv-reader MODULE tools/spirv_reader.cpp)
target_include_directories(lanewise-spirv-reader SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${LANEWISE_SPIRV_HEADERS})
set_target_properties(lanewise-spirv-reader PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN
  BUILD_WITH_INSTALL_RPATH ON
  LIBRARY_OUTPUT_DIRECTORY ${LANEWISE_SUPPORT_DIR})
add_dependencies(lanewise-compiler lanewise-spirv-reader)

set(copies "")
foreach(library ${LANEWISE_SPIRV_TRANSLATOR} ${LANEWISE_SPIRV_VALIDATOR})
  cmake_path(GET library FILENAME name)
  set(copy ${LANEWISE_SUPPORT_DIR}/${name})
  if(NOT LANEWISE_PORTABLE)
    configure_file(${library} ${copy} COPYONLY)
  elseif(${library} IS_NEWER_THAN ${copy})
    execute_process(COMMAND ${LANEWISE_PYTHON} ${PROJECT_SOURCE_DIR}/packaging/detach_library.py
                            ${library} ${copy} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  list(APPEND copies ${copy})
endforeach()
target_link_libraries(lanewise-spirv-reader PRIVATE ${copies})

if(LANEWISE_PORTABLE)
  # The compiler exports what they use, though it needs none of them to start.
  target_link_options(lanewise-spirv-reader PRIVATE -nostdlib++)
  list(JOIN copies "," files)
  target_link_libraries(lanewise-compiler PRIVATE -Wl,$<TARGET_FILE:lanewise-spirv-reader>,${files})
else()
  target_link_libraries(lanewise-spirv-reader PRIVATE LLVM)
endif()
