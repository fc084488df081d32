# LLVM and clang from their archives, with only the back ends that Lanewise uses.

add_library(lanewise_static_llvm INTERFACE)

# The linker may give LLVM our copy of an inline function, whose assertions clang does not always meet.
target_compile_definitions(lanewise_compiler PUBLIC NDEBUG)

# lld asks for every back end. These empty functions answer first for the others.
set(unused_targets ${LLVM_TARGETS_TO_BUILD})
set(backend_of_x86 X86)
set(backend_of_arm AArch64)
list(REMOVE_ITEM unused_targets ${backend_of_${LANEWISE_ARCHITECTURE}} AMDGPU NVPTX SPIRV)
if(LANEWISE_TEST_TOOLS OR NOT LANEWISE_PORTABLE)
  list(REMOVE_ITEM unused_targets X86 AArch64)
endif()
set(definitions "")
foreach(target ${unused_targets})
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser Disassembler)
    string(APPEND definitions "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT unused_targets.c CONTENT "${definitions}")
target_sources(lanewise_static_llvm INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/unused_targets.c)

# Debian's LLVM calls Polly, which Lanewise never turns on.
file(CONFIGURE OUTPUT no_polly.cpp CONTENT [[
#include <llvm/Plugins/PassPlugin.h>
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "", "", [](llvm::PassBuilder &) {}};
}
]])
target_sources(lanewise_static_llvm INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/no_polly.cpp)

file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
target_link_libraries(lanewise_static_llvm INTERFACE ${archives})
target_link_options(lanewise_static_llvm INTERFACE LINKER:--gc-sections,--strip-all)
# Debian's archives are stripped of what safe folding needs, and lld warns for each member.
if(LANEWISE_PORTABLE AND NOT CMAKE_CROSSCOMPILING)
  target_link_options(lanewise_static_llvm INTERFACE LINKER:--icf=safe)
endif()
# At a fixed address, it starts without relocating its tables.
target_link_options(lanewise_static_llvm INTERFACE -no-pie)
