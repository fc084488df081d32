// Counts how often each transformation of the CPU pipeline fires, so that the generator of random
// kernels can tell which it never reaches. A transformation declares a tally in its own file:
//
//   const Tally kRounds("rounds");
//   ...
//   kRounds.add();
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <string>

namespace lanewise {

class Tally {
public:
  /// `feature` is one that the CPU must have for the transformation to fire, such as "+avx".
  explicit Tally(llvm::StringRef name, llvm::StringRef feature = "");

  void add(unsigned times = 1) const { count_ += times; }

  static void clearAll();
  /// A line "NAME COUNT" for each transformation that can fire on the CPU, zeros included.
  static std::string report(const llvm::MCSubtargetInfo &cpu);

private:
  llvm::StringRef feature_;
  /// One thread compiles.
  mutable uint64_t count_ = 0;
};

} // namespace lanewise
