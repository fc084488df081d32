lanewise_sources(sources)
list(FILTER sources EXCLUDE REGEX "/compiler/tools/")

add_library(lanewise_compiler STATIC ${sources})
target_include_directories(lanewise_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
# Compile time is spent inside LLVM, so -O1 costs users nothing and builds much faster.
target_compile_options(lanewise_compiler PUBLIC -O1)
target_link_libraries(lanewise_compiler PUBLIC lanewise_abi lanewise_builtins)
# Loading LLVM as a library takes as long as compiling a small kernel, so the product holds its own
# wherever there are archives. Test programs take the library, which links at once.
if(LANEWISE_PORTABLE OR EXISTS ${LLVM_LIBRARY_DIR}/libclangSema.a)
  include(${PROJECT_SOURCE_DIR}/cmake/StaticLlvm.cmake)
  set(product_llvm lanewise_static_llvm)
else()
  set(product_llvm lanewise_llvm)
endif()
add_library(lanewise_llvm INTERFACE)
if(LANEWISE_PORTABLE)
  target_link_libraries(lanewise_llvm INTERFACE lanewise_static_llvm)
else()
  target_link_libraries(lanewise_llvm INTERFACE LLVM ${clang-cpp_path})
endif()
target_link_libraries(lanewise_compiler PRIVATE ${lldELF_path} ${lldCommon_path} ${z_path} ${zstd_path})
target_link_options(lanewise_compiler INTERFACE LINKER:--as-needed)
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
if(LANEWISE_TEST_TOOLS OR NOT (SKBUILD OR LANEWISE_PORTABLE))
  add_executable(lanewise-opt tools/opt_main.cpp ${registered_passes})
  target_link_libraries(lanewise-opt PRIVATE lanewise_compiler lanewise_llvm)
endif()

add_executable(lanewise-compiler tools/compiler_main.cpp)
target_link_libraries(lanewise-compiler PRIVATE lanewise_compiler ${product_llvm})
set_target_properties(lanewise-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_SUPPORT_DIR})
configure_file(${${compiler_rt}_path} ${LANEWISE_SUPPORT_DIR}/compiler-rt.a COPYONLY)

include(${PROJECT_SOURCE_DIR}/cmake/SpirVInput.cmake)
