#include "compiler/frontend/compile_opencl_c.h"

#include "compiler/frontend/assembly_tokens.h"
#include "compiler/frontend/builtin_lookup.h"
#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/source_for_debugger.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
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

/// Prints diagnostics, and collects the calls that neither a program's own function nor one
/// built-in fits best. They are errors to clang, but can only have meant the program's.
class Diagnostics : public clang::TextDiagnosticPrinter {
public:
  Diagnostics(raw_ostream &log, clang::CompilerInstance &compiler, OwnCalls &ownCalls)
      : TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()), compiler(compiler),
        ownCalls(ownCalls) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    if (level != clang::DiagnosticsEngine::Note) {
      const bool isAmbiguity = diagnostic.getID() == clang::diag::err_ovl_ambiguous_call;
      ambiguousCall = isAmbiguity ? diagnostic.getLocation() : clang::SourceLocation();
    } else if (ambiguousCall.isValid() && lookup->isOwnFunction(diagnostic.getLocation()) &&
               ownCalls.insert(ambiguousCall).second) {
      compiler.getDiagnostics().setErrorLimit(0); // This run now only serves to find the others.
    }
  }

  const BuiltinLookup *lookup = nullptr;

private:
  clang::CompilerInstance &compiler;
  OwnCalls &ownCalls;
  clang::SourceLocation ambiguousCall;
};

class EmitModule : public clang::EmitLLVMOnlyAction {
public:
  EmitModule(LLVMContext &context, Diagnostics &diagnostics, const OwnCalls &ownCalls,
             bool &usedClock)
      : EmitLLVMOnlyAction(&context), diagnostics(diagnostics), ownCalls(ownCalls),
        usedClock(usedClock) {}

protected:
  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    compiler.createSema(getTranslationUnitKind(), nullptr);
    clang::Sema &sema = compiler.getSema();
    const auto lookup = makeIntrusiveRefCnt<BuiltinLookup>(sema, compiler.getLangOpts(), ownCalls);
    sema.addExternalSource(lookup);
    diagnostics.lookup = lookup.get();

    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<ClockMacroWatcher>(usedClock));
    AssemblyTokens assembly(sema);
    preprocessor.setTokenWatcher([&](const clang::Token &token) {
      lookup->see(token);
      assembly.amend(const_cast<clang::Token &>(token)); // The parser has yet to see it.
    });
    EmitLLVMOnlyAction::ExecuteAction();
    preprocessor.setTokenWatcher(nullptr);
    lookup->refuseTruncatingCalls();
  }

private:
  Diagnostics &diagnostics;
  const OwnCalls &ownCalls;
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

std::unique_ptr<Module> runClang(const SourceUnit &unit, const BuildOptions &options,
                                 const FrontendTarget &target, OwnCalls &ownCalls,
                                 LLVMContext &context, Reply &reply) {
  raw_string_ostream log(reply.log);
  clang::CompilerInstance compiler;
  if (!parseArguments(compiler.getInvocation(), clangArguments(unit, options, target), log))
    return nullptr;
  // -cl-fast-relaxed-math would let the back end choose what to fuse, differently in each variant.
  compiler.getLangOpts().setDefaultFPContractMode(clang::LangOptions::FPM_On);

  nameSourceForDebugger(compiler.getCodeGenOpts(), unit, options, reply);
  compiler.setVirtualFileSystem(createSourceFileSystem(unit, reply.dependencies));
  auto *diagnostics = new Diagnostics(log, compiler, ownCalls);
  compiler.createDiagnostics(diagnostics);
  compiler.setVerboseOutputStream(log);
  EmitModule action(context, *diagnostics, ownCalls, reply.isVolatile);
  return compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
}

} // namespace

std::unique_ptr<Module> compileOpenClC(const SourceUnit &unit, const BuildOptions &options,
                                       const FrontendTarget &target, LLVMContext &context,
                                       Reply &reply) {
  const Reply before = reply;
  // Clang cannot be asked to choose again, so a run that finds ambiguous calls is repeated.
  for (OwnCalls ownCalls;; reply = before) {
    const size_t known = ownCalls.size();
    std::unique_ptr<Module> module = runClang(unit, options, target, ownCalls, context, reply);
    if (ownCalls.size() == known)
      return module;
  }
}

} // namespace lanewise
