#include "compiler/frontend/extension_builtins.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace lanewise {
namespace {

class Declarer {
public:
  Declarer(Sema &sema, IdentifierInfo &name) : sema(sema), ast(sema.Context), name(name) {}

  std::vector<FunctionDecl *> run() && {
    StringRef rest = name.getName();
    if (rest.consume_front("intel_sub_group_") && isOffered("cl_intel_subgroups")) {
      if (rest.consume_front("block_"))
        addBlockAccess(rest);
      else
        addExchange(rest);
    } else if (rest.consume_front("work_group_") &&
               isOffered("cl_khr_work_group_uniform_arithmetic") && consumeKind(rest)) {
      addUniformArithmetic(rest);
    }
    return std::move(overloads);
  }

private:
  bool isOffered(StringRef extension) const {
    return sema.getPreprocessor().isMacroDefined(extension);
  }

  static bool consumeKind(StringRef &rest) {
    return rest.consume_front("reduce_") || rest.consume_front("scan_inclusive_") ||
           rest.consume_front("scan_exclusive_");
  }

  QualType withWidth(QualType element, unsigned width) const {
    return width == 1 ? element : ast.getExtVectorType(element, width);
  }

  void add(QualType result, ArrayRef<QualType> parameters) {
    const FunctionProtoType::ExtProtoInfo info(ast.getDefaultCallingConvention(false, false));
    auto *function =
        FunctionDecl::Create(ast, ast.getTranslationUnitDecl(), {}, {}, &name,
                             ast.getFunctionType(result, parameters, info), nullptr, SC_Extern);
    SmallVector<ParmVarDecl *> declared;
    for (const QualType type : parameters) {
      declared.push_back(
          ParmVarDecl::Create(ast, function, {}, {}, nullptr, type, nullptr, SC_None, nullptr));
      declared.back()->setScopeInfo(0, declared.size() - 1);
    }
    function->setParams(declared);
    function->setImplicit();
    function->addAttr(ConvergentAttr::CreateImplicit(ast));
    if (!sema.getLangOpts().CPlusPlus)
      function->addAttr(OverloadableAttr::CreateImplicit(ast));
    overloads.push_back(function);
  }

  void addUniformArithmetic(StringRef operation) {
    SmallVector<QualType> types;
    if (llvm::is_contained({"logical_and", "logical_or", "logical_xor"}, operation))
      types = {ast.IntTy};
    else if (llvm::is_contained({"and", "or", "xor", "mul"}, operation))
      types = {ast.IntTy, ast.UnsignedIntTy, ast.LongTy, ast.UnsignedLongTy};
    if (operation == "mul")
      types.append({ast.HalfTy, ast.FloatTy, ast.DoubleTy});
    for (const QualType type : types)
      add(type, {type});
  }

  void addExchange(StringRef rest) {
    const bool takesPair = rest == "shuffle_down" || rest == "shuffle_up";
    const bool takesItem = rest == "shuffle" || rest == "shuffle_xor" || rest == "broadcast";
    const bool combines = consumeKind(rest) && llvm::is_contained({"add", "min", "max"}, rest);
    for (const QualType scalar : {ast.CharTy, ast.UnsignedCharTy, ast.ShortTy, ast.UnsignedShortTy,
                                  ast.IntTy, ast.UnsignedIntTy, ast.LongTy, ast.UnsignedLongTy,
                                  ast.HalfTy, ast.FloatTy, ast.DoubleTy}) {
      if (combines)
        add(scalar, {scalar});
      for (const unsigned width : {1, 2, 3, 4, 8, 16}) {
        const QualType type = withWidth(scalar, width);
        if (takesPair)
          add(type, {type, type, ast.UnsignedIntTy});
        else if (takesItem)
          add(type, {type, ast.UnsignedIntTy});
      }
    }
  }

  /// `rest` is like "read", "read4" or "write_us8".
  void addBlockAccess(StringRef rest) {
    const bool isWrite = rest.consume_front("write");
    if (!isWrite && !rest.consume_front("read"))
      return;
    const StringRef suffix = rest.take_until(llvm::isDigit);
    const QualType element = llvm::StringSwitch<QualType>(suffix)
                                 .Cases({"", "_ui"}, ast.UnsignedIntTy)
                                 .Case("_uc", ast.UnsignedCharTy)
                                 .Case("_us", ast.UnsignedShortTy)
                                 .Case("_ul", ast.UnsignedLongTy)
                                 .Default({});
    unsigned width = 1;
    if (element.isNull() ||
        (rest != suffix && rest.drop_front(suffix.size()).getAsInteger(10, width)) ||
        !llvm::is_contained({1U, 2U, 4U, 8U, 16U}, width))
      return;
    const auto addAt = [&](SmallVector<QualType> place) {
      const QualType value = withWidth(element, width);
      if (isWrite)
        place.push_back(value);
      add(isWrite ? ast.VoidTy : value, place);
    };
    for (const LangAS space : {LangAS::opencl_global, LangAS::opencl_local})
      addAt({ast.getPointerType(
          ast.getAddrSpaceQualType(isWrite ? element : element.withConst(), space))});
    for (const QualType image :
         {isWrite ? ast.OCLImage2dWOTy : ast.OCLImage2dROTy, ast.OCLImage2dRWTy})
      addAt({image, withWidth(ast.IntTy, 2)});
  }

  Sema &sema;
  ASTContext &ast;
  IdentifierInfo &name;
  std::vector<FunctionDecl *> overloads;
};

} // namespace

std::vector<FunctionDecl *> declareExtensionBuiltin(Sema &sema, IdentifierInfo &name) {
  return Declarer(sema, name).run();
}

} // namespace lanewise
