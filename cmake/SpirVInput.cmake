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
elseif(TARGET lanewise_static_llvm)
  # The translator asks for LLVM's library. It gets an empty one, and finds its symbols in the compiler.
  file(CONFIGURE OUTPUT empty_llvm.c CONTENT "")
  file(CONFIGURE OUTPUT empty_llvm.map CONTENT "LLVM_22.1 {};\n")
  add_library(empty_llvm MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty_llvm.c)
  set_target_properties(empty_llvm PROPERTIES OUTPUT_NAME LLVM SUFFIX .so.22.1
    LIBRARY_OUTPUT_DIRECTORY ${LANEWISE_SUPPORT_DIR} EXPORT_COMPILE_COMMANDS OFF)
  target_link_options(empty_llvm PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/empty_llvm.map)
  add_dependencies(lanewise-compiler empty_llvm)
  execute_process(COMMAND ${CMAKE_NM} -Du ${LANEWISE_SPIRV_TRANSLATOR} OUTPUT_VARIABLE needed
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^ ]+@+LLVM_" needed "${needed}")
  list(TRANSFORM needed REPLACE "([^@]+).*" "-Wl,--undefined=\\1,--export-dynamic-symbol=\\1")
  list(JOIN needed "\n" needed)
  file(CONFIGURE OUTPUT translator_needs.txt CONTENT "${needed}")
  target_link_options(lanewise-compiler PRIVATE @${CMAKE_CURRENT_BINARY_DIR}/translator_needs.txt)
  target_link_libraries(lanewise-compiler PRIVATE -Wl,$<TARGET_FILE:lanewise-spirv-reader>)
else()
  target_link_libraries(lanewise-spirv-reader PRIVATE LLVM)
endif()
