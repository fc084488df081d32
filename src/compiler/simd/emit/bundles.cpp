#include "compiler/simd/emit/bundles.h"

#include "compiler/support/arithmetic_fence.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

bool worksOnEachLane(const Instruction &operation) {
  const auto *call = dyn_cast<IntrinsicInst>(&operation);
  if (const auto *cast = dyn_cast<CastInst>(&operation))
    return cast->getSrcTy()->isVectorTy() &&
           cast->getSrcTy()->getWithNewType(cast->getDestTy()->getScalarType()) ==
               cast->getDestTy();
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst, PHINode>(operation) ||
         isArithmeticFence(operation) || (call && isTriviallyVectorizable(call->getIntrinsicID()));
}

Value *operandLike(Value *member, const Use &model) {
  if (auto *phi = dyn_cast<PHINode>(member))
    return phi->getIncomingValueForBlock(cast<PHINode>(model.getUser())->getIncomingBlock(model));
  return cast<Instruction>(member)->getOperand(model.getOperandNo());
}

/// For each member, an operation that uses it as `model` uses the first. Empty if one has none.
Bundle usersLike(const Bundle &bundle, const Use &model, const DenseSet<const Value *> &taken) {
  auto *first = cast<Instruction>(model.getUser());
  if (taken.contains(first) || !worksOnEachLane(*first))
    return {};
  Bundle users{first};
  for (Value *member : drop_begin(bundle)) {
    const auto match = find_if(member->users(), [&](User *user) {
      auto *other = cast<Instruction>(user);
      return !taken.contains(other) && other->getParent() == first->getParent() &&
             other->isSameOperationAs(first) && operandLike(other, model) == member;
    });
    if (match == member->user_end())
      return {};
    users.push_back(*match);
  }
  return users;
}

} // namespace

Bundle operandsLike(const Bundle &operations, const Use &model) {
  return map_to_vector<4>(operations, [&](Value *member) { return operandLike(member, model); });
}

bool isOneOperation(const Bundle &bundle) {
  const auto *first = dyn_cast<Instruction>(bundle[0]);
  const auto matches = [&](const Value *member) {
    const auto *other = dyn_cast<Instruction>(member);
    return other && other->getParent() == first->getParent() && other->isSameOperationAs(first);
  };
  return first && worksOnEachLane(*first) && all_of(bundle, matches) &&
         SmallPtrSet<Value *, 4>(from_range, bundle).size() == bundle.size() &&
         all_of(first->operands(), [&](const Use &operand) {
           return operand->getType()->isVectorTy() || all_equal(operandsLike(bundle, operand));
         });
}

Instruction *placeOf(const Use &use) {
  const auto *phi = dyn_cast<PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

Instruction *lastOf(const Bundle &operations) {
  return cast<Instruction>(*std::ranges::max_element(operations, [](Value *left, Value *right) {
    return left != right && cast<Instruction>(left)->comesBefore(cast<Instruction>(right));
  }));
}

std::vector<Parting> findPartings(std::vector<Bundle> starts, const DominatorTree &dominators) {
  std::vector<Bundle> bundles = std::move(starts);
  const size_t startCount = bundles.size();
  DenseSet<const Value *> taken;
  for (size_t next = 0; next < bundles.size(); ++next)
    for (const Use &use : bundles[next][0]->uses())
      if (Bundle users = usersLike(bundles[next], use, taken);
          !users.empty() && isOneOperation(users)) {
        taken.insert_range(users);
        bundles.push_back(std::move(users));
      }

  std::vector<Parting> partings;
  for (const Bundle &bundle : drop_begin(bundles, startCount)) {
    Parting parting{.members = bundle};
    for (Value *member : bundle)
      for (Use &use : member->uses())
        if (!taken.contains(use.getUser())) {
          parting.uses.push_back(&use);
          parting.place = parting.place
                              ? dominators.findNearestCommonDominator(parting.place, placeOf(use))
                              : placeOf(use);
        }
    if (parting.place && dominators.dominates(lastOf(bundle), parting.place))
      partings.push_back(std::move(parting));
  }
  return partings;
}

} // namespace lanewise::simd
