// lanewise-spirv-reader.so: Khronos's validator and translator behind two functions. It is a module
// of its own so that they are optional, and cost a compiler that reads no SPIR-V nothing.
#include "compiler/frontend/read_spirv.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Pass.h>
#include <spirv-tools/libspirv.h>

#include <sstream>

// The translator's package has no headers. These declarations follow LLVMSPIRVLib.h and
// SPIRVDebug.h of its release 22.1.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
namespace llvm {
bool readSpirv(LLVMContext &context, std::istream &input, Module *&module, std::string &problem);
} // namespace llvm

namespace SPIRV {
enum class BIsRepresentation : uint32_t { OpenCL12, OpenCL20 };
enum class SPIRVDbgErrorHandlingKinds { Abort, Exit, Ignore };
extern SPIRVDbgErrorHandlingKinds SPIRVDbgError;

/// Takes the place of the translator's function of this name, to leave built-ins in SPIR-V's form.
/// Its default is OpenCL C 1.2's, which has no sub-group barrier, memory order or scope, and only a
/// class from the missing headers could ask for another.
void addSPIRVBIsLoweringPass(llvm::ModulePassManager &, BIsRepresentation) {}
} // namespace SPIRV

namespace llvm {
ModulePass *createSPIRVToOCL20Legacy();
} // namespace llvm
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

namespace {

bool validate(std::span<const uint32_t> words, std::string &problem) {
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      spvValidateBinary(context.get(), words.data(), words.size(), &diagnostic);
  if (diagnostic)
    problem = diagnostic->error;
  spvDiagnosticDestroy(diagnostic);
  return result == SPV_SUCCESS;
}

std::unique_ptr<llvm::Module> translate(std::span<const uint32_t> words, llvm::LLVMContext &context,
                                        std::string &problem) {
  SPIRV::SPIRVDbgError = SPIRV::SPIRVDbgErrorHandlingKinds::Ignore;
  std::istringstream input(
      std::string(reinterpret_cast<const char *>(words.data()), words.size_bytes()));
  llvm::Module *module = nullptr;
  if (!llvm::readSpirv(context, input, module, problem))
    return nullptr;
  llvm::legacy::PassManager passes;
  passes.add(llvm::createSPIRVToOCL20Legacy());
  passes.run(*module);
  return std::unique_ptr<llvm::Module>(module);
}

} // namespace

extern "C" [[gnu::visibility("default")]] const lanewise::SpirVReader lanewiseSpirVReader{
    validate, translate};
