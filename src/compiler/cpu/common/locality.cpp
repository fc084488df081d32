#include "compiler/cpu/common/locality.h"

#include "compiler/cpu/common/atomics.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

constexpr double kAssumedSize = 256;
constexpr unsigned kDeepestSum = 24;

class Strides {
public:
  explicit Strides(const Value &position) { strides_[&position] = 1; }

  double of(const Value *value, unsigned depth = 0) {
    const auto *step = dyn_cast<Instruction>(value);
    if (!step || depth > kDeepestSum || !strides_.try_emplace(value, 0).second)
      return strides_.lookup(value);
    const double stride = derive(*step, depth + 1);
    return strides_[value] = stride;
  }

private:
  static double sizeOf(const Value *value, unsigned depth) {
    const Value *left = nullptr;
    const Value *right = nullptr;
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      return std::abs(constant->getValue().signedRoundToDouble());
    if (depth > 0 && match(value, m_Mul(m_Value(left), m_Value(right))))
      return sizeOf(left, depth - 1) * sizeOf(right, depth - 1);
    return depth > 0 && isa<CastInst>(value) ? sizeOf(cast<User>(value)->getOperand(0), depth - 1)
                                             : kAssumedSize;
  }

  double derive(const Instruction &step, unsigned depth) {
    constexpr unsigned kDeepestProduct = 4;
    const auto stride = [&](unsigned operand) { return of(step.getOperand(operand), depth); };
    const auto size = [&](unsigned operand) {
      return sizeOf(step.getOperand(operand), kDeepestProduct);
    };
    if (step.getOpcode() == Instruction::Mul)
      return std::max(stride(0) * size(1), stride(1) * size(0));
    if (step.getOpcode() == Instruction::Shl)
      return stride(0) * (isa<Constant>(step.getOperand(1)) ? std::exp2(size(1)) : kAssumedSize);
    double most = 0;
    if (const auto *address = dyn_cast<GetElementPtrInst>(&step)) {
      for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index)
        if (index.isSequential())
          most = std::max(most, of(index.getOperand(), depth) *
                                    static_cast<double>(
                                        index.getSequentialElementStride(step.getDataLayout())));
      return std::max(most, stride(0));
    }
    if (isa<BinaryOperator, CastInst, PHINode, FreezeInst>(step))
      for (const unsigned operand : seq(step.getNumOperands()))
        most = std::max(most, stride(operand));
    return most;
  }

  DenseMap<const Value *, double> strides_;
};

} // namespace

double spreadAlong(const Function &function, const Value &position) {
  Strides strides(position);
  double total = 0;
  double count = 0;
  for (const Instruction &access : instructions(function))
    if (isa<LoadInst, StoreInst>(access) && spaceOf(access) == AddressSpace::Global) {
      total += std::log2(1 + strides.of(getLoadStorePointerOperand(&access)));
      ++count;
    }
  return total / std::max(count, 1.0);
}

} // namespace lanewise::cpu
