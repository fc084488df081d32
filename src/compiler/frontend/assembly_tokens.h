#pragma once

#include <clang/Lex/Token.h>

namespace clang {
class Sema;
} // namespace clang

namespace lanewise {

/// Amends tokens on their way to the parser, so that it takes inline assembly as it was written for
/// any machine. Clang knows no registers for SPIR, so a class of them becomes "r" and a clobbered
/// one "cc". And `asm`, which OpenCL C does not reserve, is a keyword where it begins a statement.
class AssemblyTokens {
public:
  explicit AssemblyTokens(clang::Sema &sema) : sema(sema) {}

  void amend(clang::Token &token);

private:
  void amendConstraint(clang::Token &token) const;

  clang::Sema &sema;
  clang::Token previous{};
  bool isInStatement = false;
  unsigned parentheses = 0;
  unsigned colons = 0;
};

} // namespace lanewise
