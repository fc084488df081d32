// Lets a program's own functions share a name with built-in ones.
//
// Clang declares a built-in function only when looking up its name finds nothing, so a program's
// min(int, uint) would take every call of min. Declaring all built-ins beforehand would slow every
// build, and forbid a program to define one. So such functions are taken out of clang's scopes, and
// the lookups that then fail are answered here:
//
// - a declaration finds only the program's own functions, so it conflicts with no built-in;
// - a call finds those, and each built-in whose parameters differ from theirs.
//
// C++ has overloading of its own, so there the built-ins of a name join the program's scope as soon
// as it is used like a function's.
#pragma once

#include <clang/Lex/Token.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace lanewise {

/// Places at which a name means only the program's own functions. They hold from one run of clang
/// on a source to the next.
using OwnCalls = llvm::DenseSet<clang::SourceLocation>;

class BuiltinLookup : public clang::ExternalSemaSource {
public:
  /// `language` is that of `sema`.
  BuiltinLookup(clang::Sema &sema, clang::LangOptions &language, const OwnCalls &ownCalls)
      : sema(sema), language(language), ownCalls(ownCalls) {}

  bool LookupUnqualified(clang::LookupResult &result, clang::Scope *) override;

  /// Must be called for each token, before the parser acts on it.
  void see(const clang::Token &token);

  /// Whether a function that shares its name with a built-in is declared at `place`.
  bool isOwnFunction(clang::SourceLocation place) const { return ownPlaces.contains(place); }

  /// After parsing: those of `ownCalls` that would turn a float into an integer are errors after
  /// all.
  void refuseTruncatingCalls() const;

private:
  struct Overloads {
    /// Without those that the program has replaced.
    std::vector<clang::FunctionDecl *> builtin;
    std::vector<clang::FunctionDecl *> own;

    bool empty() const { return builtin.empty() && own.empty(); }
  };

  void adoptNewFunction();
  void declareInCxx(clang::IdentifierInfo &name);
  Overloads &overloadsOf(clang::IdentifierInfo &name);
  clang::FunctionDecl *takeFromScope(clang::IdentifierInfo &name);

  clang::Sema &sema;
  clang::LangOptions &language;
  const OwnCalls &ownCalls;
  llvm::DenseMap<const clang::IdentifierInfo *, Overloads> overloads;
  llvm::DenseSet<clang::SourceLocation> ownPlaces;
  /// A built-in's name that the program is declaring now.
  clang::IdentifierInfo *declaring = nullptr;
  clang::Token previous{};
};

} // namespace lanewise
