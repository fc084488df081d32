#include "compiler/frontend/builtin_lookup.h"

#include "compiler/frontend/extension_builtins.h"
#include "compiler/kernel/replaced_builtins.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace lanewise {
namespace {

constexpr llvm::StringLiteral kPreludePrefix = "__lanewise_";

void nameAsReplacement(FunctionDecl &own, const FunctionDecl &builtin) {
  ASTContext &context = own.getASTContext();
  if (!own.hasAttr<DeviceKernelAttr>() && !own.hasAttr<AsmLabelAttr>())
    own.addAttr(AsmLabelAttr::CreateImplicit(context, ASTNameGenerator(context).getName(&builtin) +
                                                          kReplacementSuffix.str()));
}

class TruncationFinder : public DynamicRecursiveASTVisitor {
public:
  TruncationFinder(DiagnosticsEngine &diagnostics, const OwnCalls &calls)
      : diagnostics(diagnostics), calls(calls) {}

  bool VisitCallExpr(CallExpr *call) override {
    const auto truncates = [](const Expr *argument) {
      const auto *conversion = dyn_cast<ImplicitCastExpr>(argument);
      return conversion && conversion->getCastKind() == CK_FloatingToIntegral;
    };
    if (calls.contains(call->getCallee()->getBeginLoc()) &&
        llvm::any_of(call->arguments(), truncates))
      diagnostics.Report(call->getBeginLoc(), diag::err_ovl_ambiguous_call)
          << call->getDirectCallee();
    return true;
  }

private:
  DiagnosticsEngine &diagnostics;
  const OwnCalls &calls;
};

} // namespace

FunctionDecl *BuiltinLookup::takeFromScope(IdentifierInfo &name) {
  const IdentifierResolver::iterator found = sema.IdResolver.begin(&name);
  auto *function = found == sema.IdResolver.end() ? nullptr : dyn_cast<FunctionDecl>(*found);
  if (!function)
    return nullptr;
  sema.IdResolver.RemoveDecl(function);
  for (Scope *scope = sema.getCurScope(); scope; scope = scope->getParent())
    scope->RemoveDecl(function);
  return function;
}

BuiltinLookup::Overloads &BuiltinLookup::overloadsOf(IdentifierInfo &name) {
  const auto [entry, isNew] = overloads.try_emplace(&name);
  if (!isNew)
    return entry->second;
  std::vector<FunctionDecl *> &builtin = entry->second.builtin;
  builtin = declareExtensionBuiltin(sema, name);

  const IdentifierTable &names = sema.Context.Idents;
  if (const auto inPrelude = names.find((kPreludePrefix + name.getName()).str());
      inPrelude != names.end())
    if (FunctionDecl *function = takeFromScope(*inPrelude->second))
      builtin.emplace_back(function)->setDeclName(&name);

  // Clang's own built-ins, such as to_global, enter the scope when they are looked up.
  const unsigned id = name.getBuiltinID();
  if (id == 0 || sema.Context.BuiltinInfo.isPredefinedLibFunction(id)) {
    LookupResult standard(sema, &name, {}, Sema::LookupOrdinaryName);
    language.DeclareOpenCLBuiltins = true;
    sema.LookupBuiltin(standard);
    language.DeclareOpenCLBuiltins = false;
    for (NamedDecl *function : standard)
      builtin.push_back(cast<FunctionDecl>(function));
  }
  return entry->second;
}

bool BuiltinLookup::LookupUnqualified(LookupResult &result, Scope *) {
  IdentifierInfo *name = result.getLookupName().getAsIdentifierInfo();
  if (!name || language.CPlusPlus ||
      (result.getLookupKind() != Sema::LookupOrdinaryName &&
       result.getLookupKind() != Sema::LookupRedeclarationWithLinkage))
    return false;
  const Overloads &all = overloadsOf(*name);
  if (all.empty())
    return false;

  for (FunctionDecl *function : all.own)
    result.addDecl(function);
  if (result.isForRedeclaration()) {
    declaring = name;
  } else if (!ownCalls.contains(result.getNameLoc())) {
    for (FunctionDecl *function : all.builtin) {
      function->setLocation(result.getNameLoc()); // For the notes on a call that fits none.
      result.addDecl(function);
    }
  }
  result.resolveKind();
  return !result.empty();
}

void BuiltinLookup::declareInCxx(IdentifierInfo &name) {
  TranslationUnitDecl *unit = sema.Context.getTranslationUnitDecl();
  if (overloads.contains(&name) || !sema.TUScope || !unit->lookup(&name).empty())
    return;
  for (FunctionDecl *function : overloadsOf(name).builtin) {
    unit->makeDeclVisibleInContext(function);
    sema.TUScope->AddDecl(function);
    sema.IdResolver.tryAddTopLevelDecl(function, &name);
  }
}

void BuiltinLookup::see(const Token &token) {
  if (!language.CPlusPlus)
    return adoptNewFunction();
  if (token.is(tok::l_paren) && previous.is(tok::identifier))
    declareInCxx(*previous.getIdentifierInfo());
  else if (token.is(tok::identifier) && previous.is(tok::coloncolon))
    declareInCxx(*token.getIdentifierInfo());
  previous = token;
}

void BuiltinLookup::adoptNewFunction() {
  IdentifierInfo *name = std::exchange(declaring, nullptr);
  FunctionDecl *function = name ? takeFromScope(*name) : nullptr;
  if (!function)
    return;
  Overloads &all = overloadsOf(*name);
  std::erase(all.own, function->getPreviousDecl());
  all.own.push_back(function);
  ownPlaces.insert(function->getLocation());

  const auto replaced = llvm::find_if(all.builtin, [&](FunctionDecl *builtin) {
    return !sema.IsOverload(function, builtin, /*UseMemberUsingDeclRules=*/false);
  });
  if (replaced != all.builtin.end()) {
    nameAsReplacement(*function, **replaced);
    all.builtin.erase(replaced);
  }
}

void BuiltinLookup::refuseTruncatingCalls() const {
  if (!ownCalls.empty())
    TruncationFinder(sema.getDiagnostics(), ownCalls).TraverseAST(sema.Context);
}

} // namespace lanewise
