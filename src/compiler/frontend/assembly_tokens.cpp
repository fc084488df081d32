#include "compiler/frontend/assembly_tokens.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace lanewise {
namespace {

constexpr unsigned kColonsBeforeClobbers = 3;

std::string withGenericRegisters(std::string constraint) {
  // The name of a tied operand is in brackets.
  for (char &letter :
       llvm::MutableArrayRef(constraint.data(), constraint.size()).take_until([](char next) {
         return next == '[';
       }))
    if (llvm::isAlpha(letter) && !StringRef("mogin").contains(letter))
      letter = 'r';
  return constraint;
}

} // namespace

void AssemblyTokens::amendConstraint(Token &token) const {
  Preprocessor &preprocessor = sema.getPreprocessor();
  const std::string given = preprocessor.getSpelling(token);
  const std::string wanted = colons < kColonsBeforeClobbers ? withGenericRegisters(given)
                             : given == "\"memory\""        ? given
                                                            : "\"cc\"";
  if (wanted != given)
    preprocessor.CreateString(wanted, token, token.getLocation(), token.getLocation());
}

void AssemblyTokens::amend(Token &token) {
  using namespace tok;
  if (previous.isOneOf(semi, l_brace, r_brace, r_paren, colon, kw_else, kw_do) &&
      token.is(identifier) && token.getIdentifierInfo()->isStr("asm") &&
      sema.IdResolver.decls(token.getIdentifierInfo()).empty())
    token.setKind(kw_asm);
  previous = token;

  if (token.is(kw_asm)) {
    isInStatement = true;
    parentheses = colons = 0;
  } else if (!isInStatement) {
    return;
  } else if (token.isOneOf(l_paren, r_paren)) {
    parentheses += token.is(l_paren) ? 1 : -1;
    isInStatement = parentheses != 0;
  } else if (parentheses == 1 && token.isOneOf(colon, coloncolon)) {
    colons += token.getLength();
  } else if (parentheses == 1 && colons > 0 && token.is(string_literal)) {
    amendConstraint(token);
  }
}

} // namespace lanewise
