// Compiles a region into functions that run a chunk of work-items.
#pragma once

#include "compiler/cpu/plan/tiling.h"
#include "compiler/cpu/plan/vector_callees.h"
#include "compiler/cpu/regions/regions.h"
#include "compiler/simd/analysis/remarks.h"

#include "compiler/target/cpu_target.h"

namespace lanewise::cpu {

/// Both vector functions follow the convention of simd::vectorise.
struct RegionCode {
  /// 1 if `careful` is the scalar region itself.
  unsigned lanes = 1;
  TileChoice choice;
  /// Runs a whole tile without masks for bounds. May be null.
  llvm::Function *fast = nullptr;
  /// Runs any one vector: the ends of rows, and tiles that `fast` declines. Null if there are none.
  llvm::Function *careful = nullptr;
  /// If not null, gives how many work-items `careful` runs at the start of a row, so that the
  /// stores of the tiles after them fill whole cache lines.
  llvm::Function *leadIn = nullptr;
  /// Some tiles reach past the end of a row, or past the last row.
  bool hasPartialTiles = false;
  /// The estimate for one work-item, in the code that was chosen.
  double cycles = 0;
  /// How many times as fast vector code is expected to be, where there was a choice.
  std::optional<double> gainOverScalar;
  /// Vector code would make an access for each lane in some loop.
  bool loopsOverGathers = false;
  /// For one work-item, with what it calls.
  unsigned instructions = 0;
  llvm::StringRef whyScalar;
  simd::Remarks remarks;
};

struct CodeOptions {
  const ItemFunction &item;
  const KernelManifest &manifest;
  const VariantKey &key;
  const CpuTarget &target;
  VectorCallees &callees;
};

/// A region that stays scalar is left as it is, for finishScalarRegion().
RegionCode compileRegion(const Region &region, const CodeOptions &options);

} // namespace lanewise::cpu
