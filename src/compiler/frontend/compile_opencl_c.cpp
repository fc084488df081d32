#include "compiler/frontend/compile_opencl_c.h"

#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/source_for_debugger.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

class ClockMacroWatcher : public clang::PPCallbacks {
public:
  explicit ClockMacroWatcher(bool &wasUsed) : wasUsed(wasUsed) {}

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                    clang::SourceRange, const clang::MacroArgs *) override {
    if (definition.getMacroInfo()->isBuiltinMacro() &&
        is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                     name.getIdentifierInfo()->getName()))
      wasUsed = true;
  }

private:
  bool &wasUsed;
};

class EmitModule : public clang::EmitLLVMOnlyAction {
public:
  EmitModule(LLVMContext &context, bool &usedClock)
      : EmitLLVMOnlyAction(&context), usedClock(usedClock) {}

protected:
  bool BeginSourceFileAction(clang::CompilerInstance &compiler) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<ClockMacroWatcher>(usedClock));
    return EmitLLVMOnlyAction::BeginSourceFileAction(compiler);
  }

private:
  bool &usedClock;
};

bool parseArguments(clang::CompilerInvocation &invocation, ArrayRef<std::string> arguments,
                    raw_ostream &log) {
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(log, options);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer,
                                       /*ShouldOwnClient=*/false);
  const auto pointers = map_to_vector(arguments, [](auto &argument) { return argument.c_str(); });
  return clang::CompilerInvocation::CreateFromArgs(invocation, pointers, diagnostics);
}

void nameSourceForDebugger(clang::CodeGenOptions &code, const SourceUnit &unit,
                           const BuildOptions &options, Reply &reply) {
  std::string path = options.sourcePath;
  if (path.empty() && options.debugInfo && unit.name.empty())
    if (const std::optional<Dependency> saved = saveSourceForDebugger(unit.content))
      path = reply.dependencies.emplace_back(*saved).path;
  if (!path.empty())
    code.DebugPrefixMap.emplace_back(mainFileName(unit), path);
}

} // namespace

std::unique_ptr<Module> compileOpenClC(const SourceUnit &unit, const BuildOptions &options,
                                       const FrontendTarget &target, LLVMContext &context,
                                       Reply &reply) {
  raw_string_ostream log(reply.log);
  clang::CompilerInstance compiler;
  if (!parseArguments(compiler.getInvocation(), clangArguments(unit, options, target), log))
    return nullptr;
  // -cl-fast-relaxed-math would let the back end choose what to fuse, differently in each variant.
  compiler.getLangOpts().setDefaultFPContractMode(clang::LangOptions::FPM_On);

  nameSourceForDebugger(compiler.getCodeGenOpts(), unit, options, reply);
  compiler.setVirtualFileSystem(createSourceFileSystem(unit, reply.dependencies));
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(log);
  EmitModule action(context, reply.isVolatile);
  return compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
}

} // namespace lanewise
