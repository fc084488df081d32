#include "compiler/cpu/regions/narrowing.h"

#include "compiler/simd/analysis/shape_analysis.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kNarrowedRegions("narrowed-regions");
const Tally kRowLimits("row-limits");

constexpr unsigned kDeepestLimit = 8;

bool pointsInto(const Value *pointer, FixedInput input) {
  const auto *parameter = dyn_cast<llvm::Argument>(getUnderlyingObject(pointer));
  return parameter && parameter->getArgNo() == input;
}

/// Any one work-item can report the group's state.
bool needsEveryItem(const Instruction &instruction) {
  const auto *store = dyn_cast<StoreInst>(&instruction);
  return instruction.mayWriteToMemory() && !simd::isHint(instruction) &&
         !(store && pointsInto(store->getPointerOperand(), kStateOut));
}

bool isSameThroughoutRegion(const Value *value, unsigned depth = 0) {
  if (const auto *parameter = dyn_cast<llvm::Argument>(value))
    return parameter->getArgNo() > kChunkSlot;
  if (const auto *load = dyn_cast<LoadInst>(value))
    return pointsInto(load->getPointerOperand(), kStateIn);
  if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic>(value))
    return isa<Constant>(value);
  return depth < kDeepestLimit &&
         all_of(
             cast<User>(value)->operands(),
             [&](const Value *operand) { return isSameThroughoutRegion(operand, depth + 1); });
}

class Narrowing {
public:
  explicit Narrowing(Region &region) : region_(region) {}

  /// Uses what must hold of the positions if `condition` has the value `holds`.
  void learnFrom(Value *condition, bool holds, Instruction &branch) {
    Value *left = nullptr;
    Value *right = nullptr;
    CmpPredicate predicate;
    if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      learnFrom(left, holds, branch);
      learnFrom(right, holds, branch);
    } else if (match(condition, m_ICmp(predicate, m_Value(left), m_Value(right)))) {
      const CmpInst::Predicate plain = predicate;
      const CmpInst::Predicate actual = holds ? plain : CmpInst::getInversePredicate(plain);
      learnBound(left, actual, right, branch);
      learnBound(right, CmpInst::getSwappedPredicate(actual), left, branch);
    }
  }

  void restrict(unsigned loop, uint64_t extent) {
    llvm::Argument *position = region_.function->getArg(loop);
    const std::optional<ConstantRange> range = position->getRange();
    if (!range || range->getUpper().ule(extent))
      return;
    region_.extents[loop] = extent;
    const unsigned bits = range->getBitWidth();
    position->removeAttr(Attribute::Range);
    position->addAttr(Attribute::get(position->getContext(), Attribute::Range,
                                     ConstantRange(APInt(bits, 0), APInt(bits, extent))));
    kNarrowedRegions.add();
    changed_ = true;
  }

  bool changed() const { return changed_; }

private:
  void learnBound(Value *id, CmpInst::Predicate predicate, Value *bound, Instruction &branch) {
    match(id, m_ZExt(m_Value(id)));
    const auto *position = dyn_cast<llvm::Argument>(id);
    const bool isInclusive = predicate == CmpInst::ICMP_EQ || ICmpInst::isLE(predicate);
    if (!position || position->getArgNo() > kPositionZ ||
        !(isInclusive || ICmpInst::isLT(predicate)) || !isSameThroughoutRegion(bound))
      return;
    const unsigned loop = position->getArgNo();
    if (const auto *constant = dyn_cast<ConstantInt>(bound)) {
      // Only a known extent can be shortened: a partial group may be shorter still.
      if (region_.extents[loop] && constant->getValue().ult(*region_.extents[loop]))
        restrict(loop, std::max<uint64_t>(1, constant->getZExtValue() + isInclusive));
      if (region_.extents[loop])
        return;
    }
    if (loop != kPositionX || region_.reportsRowLimit)
      return;
    IRBuilder<> builder(&branch);
    Value *limit = builder.CreateFreeze(bound);
    if (CmpInst::isSigned(predicate))
      limit = builder.CreateBinaryIntrinsic(Intrinsic::smax, limit,
                                            Constant::getNullValue(limit->getType()));
    limit = builder.CreateZExt(limit, builder.getInt64Ty());
    if (isInclusive)
      limit = builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, limit, builder.getInt64(1));
    emitStateStore(builder, limit, offsetof(RegionReport, rowLimit));
    kRowLimits.add();
    region_.reportsRowLimit = true;
  }

  Region &region_;
  bool changed_ = false;
};

} // namespace

bool narrowRegion(Region &region, const Geometry &geometry) {
  if (geometry.traversal == Traversal::Fused || geometry.traversal == Traversal::Strips)
    return false;
  const DominatorTree dominators(*region.function);
  BasicBlock *effects = nullptr;
  for (Instruction &instruction : instructions(region.function))
    if (needsEveryItem(instruction))
      effects = dominators.findNearestCommonDominator(effects ? effects : instruction.getParent(),
                                                      instruction.getParent());

  Narrowing narrowing(region);
  if (!effects) {
    for (unsigned loop = 0; loop < 3; ++loop)
      narrowing.restrict(loop, 1);
    return narrowing.changed();
  }
  for (const DomTreeNode *above = dominators[effects]->getIDom(); above; above = above->getIDom()) {
    auto *branch = dyn_cast<BranchInst>(above->getBlock()->getTerminator());
    for (unsigned side = 0; branch && branch->isConditional() && side < 2; ++side)
      if (dominators.dominates(BasicBlockEdge(above->getBlock(), branch->getSuccessor(side)),
                               effects))
        narrowing.learnFrom(branch->getCondition(), side == 0, *branch);
  }
  return narrowing.changed();
}

} // namespace lanewise::cpu
