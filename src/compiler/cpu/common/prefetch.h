#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// The values are LLVM's localities.
enum class CacheLevel : uint8_t { Second = 2, First = 3 };

/// Of the data `distance` bytes past `address`, for reading.
inline void emitPrefetch(llvm::IRBuilderBase &builder, llvm::Value *address, int64_t distance,
                         CacheLevel level) {
  llvm::Value *ahead = builder.CreateConstGEP1_64(builder.getInt8Ty(), address, distance);
  builder.CreateIntrinsic(llvm::Intrinsic::prefetch, {ahead->getType()},
                          {ahead, builder.getInt32(0),
                           builder.getInt32(static_cast<uint32_t>(level)), builder.getInt32(1)});
}

} // namespace lanewise::cpu
