// A PTX module, decoded for the interpreter. Kernels do not recurse, so every function's registers,
// local variables and parameters have a fixed place in a thread.
#pragma once

#include "memory.h"

#include <array>
#include <string_view>
#include <vector>

struct Type {
  /// b, u, s, f, or p for a predicate.
  char kind = 0;
  unsigned bits = 0;
  /// Two halves in one register.
  bool isPair = false;

  uint64_t mask() const { return ~uint64_t{0} >> (64 - bits); }
  /// Extends by the sign if it has one.
  uint64_t read(uint64_t value) const {
    return kind == 's' ? static_cast<int64_t>(value << (64 - bits)) >> (64 - bits) : value & mask();
  }
};

enum class Space : uint8_t { Generic, Global, Shared, Local, Parameter };

enum Register : uint8_t {
  kZero,
  kSink,
  kCarry,
  kThreadId,
  kBlockSize = 6,
  kBlockId = 9,
  kGridSize = 12,
  kLaneId = 15,
  kFirstOrdinary
};

/// A register plus a constant.
struct Operand {
  uint32_t reg = kZero;
  uint64_t constant = 0;
};

struct Instruction;
using Values = std::array<uint64_t, 4>;
/// `carry` is the condition code.
using Calculation = uint64_t (*)(const Instruction &, const Values &, uint64_t &carry);

enum class Action : uint8_t {
  Calculate,
  Pack,
  Unpack,
  Load,
  Store,
  Atomic,
  Convert,
  TestSpace,
  Fence,
  Branch,
  Call,
  Return,
  Exit,
  Trap,
  Barrier,
  WarpBarrier,
  Shuffle,
  Reduce,
  ActiveMask,
};

struct ParameterSlot {
  uint32_t offset;
  uint32_t bytes;
};

struct Instruction {
  Action action = Action::Calculate;
  Calculation calculate = nullptr;
  Operand guard{kZero, 1};
  bool isGuardNegated = false;
  Type type;
  /// The second type of a conversion.
  Type source;
  Space space = Space::Generic;
  /// The comparison, rounding, atomic operation or other mode.
  std::string mode;
  bool flushes = false;
  bool saturates = false;
  bool setsCarry = false;
  /// The thread's earlier stores must show before it does.
  bool releases = false;
  /// Of a shuffle: the predicate that says whether the source lane was in range.
  Operand inRange{kSink};
  /// Of the operands in braces.
  unsigned width = 1;
  std::vector<Operand> operands;
  /// For a call: what to copy in, and after it what to copy back, as (to, from, bytes).
  std::vector<std::array<uint32_t, 3>> copiesIn, copiesOut;
  std::string text;
};

struct Module;

struct Kernel {
  const Module *module = nullptr;
  uint32_t start = 0;
  std::vector<ParameterSlot> parameters;
  uint32_t parameterBytes = 0;
  uint32_t staticSharedBytes = 0;
  uint32_t maxDynamicBytes = 48 << 10;
  std::vector<uint32_t> requiredSize;
  uint32_t maxThreads = 1024;
};

struct Module {
  /// Throws Fault for anything that it does not know.
  explicit Module(std::string_view text);
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  ~Module();

  std::vector<Instruction> code;
  std::map<std::string, Kernel> kernels;
  uint32_t registerCount = kFirstOrdinary;
  uint32_t localBytes = 0;
  /// The static variables follow this much room for the dynamic ones.
  static constexpr uint32_t kStaticSharedStart = 256 << 10;
  uint32_t sharedEnd = kStaticSharedStart;
  std::vector<uint64_t> variables;
};

/// Null if there is no such instruction.
Calculation findCalculation(const std::string &name, const Instruction &instruction);

struct Grid {
  std::array<uint32_t, 3> blocks;
  std::array<uint32_t, 3> threads;
  uint32_t dynamicBytes;
  std::vector<std::byte> parameters;
};

inline constexpr uint32_t kMultiprocessors = 4;

/// Runs as many blocks at once as there are multiprocessors, and their warps in a seeded order.
void runGrid(const Kernel &kernel, const Grid &grid);
