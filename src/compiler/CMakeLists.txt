lanewise_sources(sources)
list(FILTER sources EXCLUDE REGEX "/compiler/tools/")

add_library(lanewise_compiler STATIC ${sources})
target_include_directories(lanewise_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
# Compile time is spent inside LLVM, so -O1 costs users nothing and builds much faster.
target_compile_options(lanewise_compiler PUBLIC -O1)
target_link_libraries(lanewise_compiler PUBLIC lanewise_abi lanewise_builtins LLVM)
foreach(library clang-cpp lldELF lldCommon)
  find_library(${library}_path ${library} PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(lanewise_compiler PRIVATE ${${library}_path})
endforeach()
find_library(zlib_path z REQUIRED)
find_library(zstd_path zstd REQUIRED)
target_link_libraries(lanewise_compiler PRIVATE ${zlib_path} ${zstd_path})
target_link_options(lanewise_compiler INTERFACE LINKER:--as-needed)
set(clang_resources ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})
set_source_files_properties(frontend/source_files.cpp PROPERTIES
  COMPILE_OPTIONS --embed-dir=${clang_resources}/include)
set(LANEWISE_COMPILER_HEADERS
  <llvm/ADT/PostOrderIterator.h> <llvm/ADT/SetVector.h> <llvm/ADT/StringSwitch.h>
  <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/Analysis/VectorUtils.h>
  <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h> <llvm/IR/PassManager.h> <llvm/IR/PatternMatch.h> <llvm/Passes/PassBuilder.h>
  <llvm/Support/Error.h> <llvm/Support/FormatVariadic.h> <llvm/Support/KnownBits.h>
  <llvm/Target/TargetMachine.h> <llvm/Transforms/Utils/BasicBlockUtils.h>
  <llvm/Transforms/Utils/Cloning.h> <llvm/Transforms/Utils/Local.h>
  <array> <filesystem> <map> <optional> <set> <span> <string> <variant> <vector>
  CACHE INTERNAL "System headers that most files of the compiler include")
lanewise_precompile(lanewise_compiler ${LANEWISE_COMPILER_HEADERS})

file(GLOB registered_passes CONFIGURE_DEPENDS tools/passes/*.cpp)
add_executable(lanewise-opt tools/opt_main.cpp ${registered_passes})
target_link_libraries(lanewise-opt PRIVATE lanewise_compiler)

add_executable(lanewise-compiler tools/compiler_main.cpp)
target_link_libraries(lanewise-compiler PRIVATE lanewise_compiler)
set_target_properties(lanewise-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_SUPPORT_DIR})
configure_file(${clang_resources}/lib/linux/libclang_rt.builtins-x86_64.a
               ${LANEWISE_SUPPORT_DIR}/compiler-rt.a COPYONLY)

# SPIR-V input needs Khronos's translator and a recent validator, which ./dev takes from conda-forge.
# They are copied out alone: beside them lie other builds of libraries that we load from the system.
set(spirv_prefixes $ENV{XDG_CACHE_HOME}/lanewise-tools/spirv $ENV{HOME}/.cache/lanewise-tools/spirv)
find_library(LANEWISE_SPIRV_TRANSLATOR libLLVMSPIRVLib.so.22.1 HINTS ${spirv_prefixes} PATH_SUFFIXES lib)
find_library(LANEWISE_SPIRV_VALIDATOR SPIRV-Tools-shared HINTS ${spirv_prefixes} PATH_SUFFIXES lib)
find_path(LANEWISE_SPIRV_HEADERS spirv-tools/libspirv.h HINTS ${spirv_prefixes} PATH_SUFFIXES include)
if(LANEWISE_SPIRV_TRANSLATOR AND LANEWISE_SPIRV_VALIDATOR AND LANEWISE_SPIRV_HEADERS)
  add_library(lanewise-spirv-reader MODULE tools/spirv_reader.cpp)
  target_include_directories(lanewise-spirv-reader SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${LANEWISE_SPIRV_HEADERS})
  target_link_libraries(lanewise-spirv-reader PRIVATE LLVM)
  foreach(library ${LANEWISE_SPIRV_TRANSLATOR} ${LANEWISE_SPIRV_VALIDATOR})
    cmake_path(GET library FILENAME name)
    configure_file(${library} ${LANEWISE_SUPPORT_DIR}/${name} COPYONLY)
    target_link_libraries(lanewise-spirv-reader PRIVATE ${LANEWISE_SUPPORT_DIR}/${name})
  endforeach()
  set_target_properties(lanewise-spirv-reader PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN
    BUILD_WITH_INSTALL_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${LANEWISE_SUPPORT_DIR})
  add_dependencies(lanewise-compiler lanewise-spirv-reader)
else()
  message(STATUS "Building without SPIR-V input")
endif()
