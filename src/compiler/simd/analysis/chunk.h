// What the vectoriser is told about the instances of a function that run together.
#pragma once

#include "compiler/simd/analysis/access_costs.h"
#include "compiler/simd/analysis/remarks.h"
#include "compiler/simd/analysis/shape.h"

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace lanewise::simd {

/// Calls that the client widens itself, such as operations across lanes.
class CallModel {
public:
  enum class Result : uint8_t { NotModelled, Varying, Uniform };

  virtual ~CallModel() = default;
  virtual Result resultOf(const llvm::CallInst &call) const = 0;
  /// Given the vectors of one part, returns a vector, or a scalar for a uniform result.
  virtual llvm::Value *widen(llvm::IRBuilderBase &builder, const llvm::CallInst &call,
                             llvm::ArrayRef<llvm::Value *> operands, llvm::Value *mask) const = 0;
};

class ShapeAnalysis;

/// Functions that stay out of line, and may be called once for all lanes.
class Callees {
public:
  struct Cycles {
    double ofInstance;
    /// By the faster of one call and a call for each lane.
    double ofVector;
  };

  virtual ~Callees() = default;
  virtual std::optional<Cycles> cyclesOf(const llvm::CallInst &call,
                                         const ShapeAnalysis &caller) = 0;
  /// A result of vectoriseCallee(), or null if each lane should make the call.
  virtual llvm::Function *vectorFormOf(const llvm::CallInst &call, const ShapeAnalysis &caller,
                                       Remarks *remarks) = 0;
};

/// What the target has instructions for.
struct Abilities {
  /// For elements of 4 and 8 bytes. LLVM emulates the rest with a branch for each lane.
  bool hasGather = true;
  bool hasScatter = true;
  /// Instructions::pickWords() is one instruction.
  bool hasPermute = false;
  /// One instruction of Instructions::pickBytes() reads this many registers, if there is one.
  unsigned tableRegisters = 0;
  /// One load or store takes records of up to this many elements apart, or puts them together.
  unsigned mostInterleaved = 1;
  /// Vector conversions between 64-bit integers and doubles.
  bool convertsLongs = false;
};

/// Those that LLVM has no portable form for. Each is called only if Abilities offers it.
class Instructions {
public:
  virtual ~Instructions() = default;
  /// Picks sixteen 32-bit words from two vectors of sixteen, by the low bits of `indices`.
  virtual llvm::Value *pickWords(llvm::IRBuilderBase & /*builder*/, llvm::Value * /*lower*/,
                                 llvm::Value * /*upper*/, llvm::Value * /*indices*/) const {
    return nullptr;
  }
  /// Picks a byte for each of `indices`, which are bytes too, from a table that lies in registers.
  virtual llvm::Value *pickBytes(llvm::IRBuilderBase & /*builder*/,
                                 llvm::ArrayRef<llvm::Value *> /*table*/,
                                 llvm::Value * /*indices*/) const {
    return nullptr;
  }
};

struct Chunk {
  unsigned lanes = 1;
  /// The grid of parts. A value that is the same in several parts is computed once.
  unsigned columns = 1;
  unsigned rows = 1;
  /// One for each argument.
  std::vector<Shape> arguments;
  /// The same, taking the lanes of all parts as one vector. Not needed for a single part.
  std::vector<Shape> wholeArguments;
  /// Some lanes may be off at the start. Needs a chunk of one part.
  bool isPartial = false;
  /// The code may test its guesses before it has any effect, and decline to run if they are wrong.
  bool mayDecline = false;
  /// No object that the function reaches is as large as 2^30 bytes.
  bool smallObjects = false;
  Abilities abilities;
  const Instructions *instructions = nullptr;
  AccessCosts costs;
  const CallModel *calls = nullptr;
  Callees *callees = nullptr;

  unsigned parts() const { return columns * rows; }
  /// How many registers a vector of such elements fills.
  double registersFor(unsigned elementBits) const {
    return std::max(1.0, static_cast<double>(elementBits) * lanes / costs.registerBits);
  }
  PartAxes allAxes() const { return (columns > 1 ? kColumns : 0) | (rows > 1 ? kRows : 0); }
  /// The first part that has the same value as `part`.
  unsigned representative(unsigned part, PartAxes axes) const {
    return (axes & kColumns ? part % columns : 0) + (axes & kRows ? part - part % columns : 0);
  }
  CallModel::Result modelOf(const llvm::Instruction &instruction) const {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call && calls ? calls->resultOf(*call) : CallModel::Result::NotModelled;
  }
};

/// Metadata for a store that does no harm if the code declines after it and the instance starts
/// again.
inline constexpr const char *kRepeatable = "simd.repeatable";

/// Metadata of the client's own, which the vector loads and stores of an access inherit.
inline constexpr const char *kAccessHint = "simd.hint";

} // namespace lanewise::simd
