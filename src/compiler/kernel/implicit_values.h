// Calls that stand for an implicit value until a target says where that value lives.
#pragma once

#include "abi/manifest.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace lanewise {

struct ImplicitQuery {
  ImplicitValue value;
  /// 0, 1 or 2; always 0 for a value without dimension.
  unsigned dimension = 0;
};

inline bool hasDimension(ImplicitValue value) { return value < ImplicitValue::WorkDimensions; }

/// The call yields a size_t for a value with a dimension, an i32 for WorkDimensions and
/// SubGroupWidth, and otherwise a pointer to global memory. It is pure and may be speculated.
llvm::CallInst *emitImplicitQuery(llvm::IRBuilderBase &builder, ImplicitQuery query);

std::optional<ImplicitQuery> asImplicitQuery(const llvm::Value &value);

} // namespace lanewise
