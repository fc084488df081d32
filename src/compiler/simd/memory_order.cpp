// Grows a graph of bundles backwards from the stores. A bundle has one value for each member, and
// is rebuilt as one value for each stored vector: by repeating its operation if all members have
// the same one, and else by shuffles.
#include "compiler/simd/memory_order.h"

#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <set>

using namespace llvm;

namespace lanewise::simd {
namespace {

using Bundle = SmallVector<Value *, 4>;
using Selections = SmallVector<Selection, 4>;

/// A use this much rarer than its value gets the members back by shuffles.
constexpr double kRareShare = 1.0 / 16;
constexpr double kUniformCost = 2;
/// As a share of the shuffles before the stores.
constexpr double kLeastSaving = 0.1;

/// About how many shuffles permute() needs.
double costOf(ArrayRef<Selection> selections) {
  const auto lanes = static_cast<int>(selections[0].size());
  double cost = 0;
  for (const Selection &selection : selections) {
    SmallDenseSet<int> sources;
    bool isInPlace = true;
    for (const auto [lane, element] : enumerate(selection)) {
      sources.insert(element / lanes);
      isInPlace &= element % lanes == static_cast<int>(lane);
    }
    cost += sources.size() == 1 ? !isInPlace : Log2_32_Ceil(sources.size());
  }
  return cost;
}

bool worksOnEachLane(const Instruction &operation) {
  const auto *call = dyn_cast<IntrinsicInst>(&operation);
  if (const auto *cast = dyn_cast<CastInst>(&operation))
    return cast->getSrcTy()->isVectorTy() &&
           cast->getSrcTy()->getWithNewType(cast->getDestTy()->getScalarType()) ==
               cast->getDestTy();
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst, PHINode>(operation) ||
         (call && isTriviallyVectorizable(call->getIntrinsicID()));
}

Value *operandLike(Value *member, const Use &model) {
  if (auto *phi = dyn_cast<PHINode>(member))
    return phi->getIncomingValueForBlock(cast<PHINode>(model.getUser())->getIncomingBlock(model));
  return cast<Instruction>(member)->getOperand(model.getOperandNo());
}

Bundle operandsLike(const Bundle &bundle, const Use &model) {
  return map_to_vector<4>(bundle, [&](Value *member) { return operandLike(member, model); });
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

/// What all orders of storing share.
struct Surroundings {
  DominatorTree dominators;
  LoopInfo loops{dominators};
  BranchProbabilityInfo probabilities;
  BlockFrequencyInfo frequencies;
  /// The load and the output that each loaded member is.
  DenseMap<const Value *, std::pair<const Permutation *, size_t>> loaded;

  Surroundings(Function &function, ArrayRef<Permutation> loads)
      : dominators(function), probabilities(function, loops),
        frequencies(function, probabilities, loops) {
    for (const Permutation &load : loads)
      for (const auto [index, output] : enumerate(load.outputs))
        loaded[output] = {&load, index};
  }

  /// How often a value is computed.
  double rateOf(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction ? static_cast<double>(
                             frequencies.getBlockFreq(instruction->getParent()).getFrequency())
                       : 0;
  }
};

/// Rewrites the stores that lay their members out in one way.
class Reordering {
public:
  Reordering(const Surroundings &surroundings, ArrayRef<const Permutation *> stores)
      : surroundings_(surroundings), stores_(stores), order_(stores[0]->selections),
        lanes_(static_cast<int>(order_[0].size())) {}

  bool run() {
    do
      grow();
    while (excludeSharedOperations());
    if (!isWorthwhile())
      return false;
    rewrite();
    return true;
  }

private:
  struct Shuffles {
    Bundle sources;
    Selections selections;
    /// Where the members were loaded, if all by one access.
    const Permutation *load = nullptr;
  };

  static Bundle membersOf(const Permutation &store) {
    return {store.inputs.begin(), store.inputs.end()};
  }

  void grow() {
    operations_.clear();
    leaves_.clear();
    replaced_.clear();
    DenseSet<const Value *> taken;
    SmallVector<std::pair<Bundle, const Instruction *>> pending;
    for (const Permutation *store : stores_) {
      pending.emplace_back(membersOf(*store), cast<Instruction>(store->outputs[0]));
      for (Value *output : store->outputs)
        replaceShuffles(cast<Instruction>(output)->getOperandUse(0), pending.back().first);
    }
    std::set<Bundle> known;
    while (!pending.empty()) {
      const auto [bundle, place] = pending.pop_back_val();
      if (known.contains(bundle))
        continue;
      if (!isOneOperation(bundle) || excluded_.contains(bundle) ||
          any_of(bundle, [&](const Value *member) { return taken.contains(member); })) {
        leaves_[bundle] += surroundings_.rateOf(place);
        continue;
      }
      known.insert(operations_.emplace_back(bundle));
      taken.insert_range(bundle);
      for (const Use &operand : cast<Instruction>(bundle[0])->operands())
        if (operand->getType()->isVectorTy())
          pending.emplace_back(operandsLike(bundle, operand), placeOf(operand));
      for (Value *member : bundle)
        replaced_.insert_range(make_pointer_range(cast<Instruction>(member)->operands()));
    }
  }

  void replaceShuffles(const Use &use, const Bundle &members) {
    if (!replaced_.insert(&use).second || is_contained(members, use.get()))
      return;
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(use.get()))
      for (const Use &operand : shuffle->operands())
        replaceShuffles(operand, members);
  }

  bool isRare(const Use &use) const {
    return surroundings_.rateOf(placeOf(use)) < kRareShare * surroundings_.rateOf(use.get());
  }

  bool isStillNeeded(const Value *member) const {
    return any_of(member->uses(),
                  [&](const Use &use) { return !replaced_.contains(&use) && !isRare(use); });
  }

  /// An operation that something else needs in its present order would be done twice.
  bool excludeSharedOperations() {
    DenseSet<const Value *> shuffled;
    for (const auto &[bundle, rate] : leaves_)
      shuffled.insert_range(bundle);
    const size_t before = excluded_.size();
    for (const Bundle &bundle : operations_)
      if (any_of(bundle,
                 [&](Value *member) { return shuffled.contains(member) || isStillNeeded(member); }))
        excluded_.insert(bundle);
    return excluded_.size() != before;
  }

  Shuffles shufflesFor(const Bundle &leaf) const {
    const Permutation *load = surroundings_.loaded.lookup(leaf[0]).first;
    const bool isLoaded = load && all_of(leaf, [&](const Value *member) {
                            return surroundings_.loaded.lookup(member).first == load;
                          });
    Shuffles shuffles{.sources = isLoaded ? membersOf(*load) : leaf,
                      .selections = order_,
                      .load = isLoaded ? load : nullptr};
    for (Selection &selection : shuffles.selections)
      for (int &element : selection) {
        Value *member = leaf[element / lanes_];
        const int lane = element % lanes_;
        element = isLoaded ? load->selections[surroundings_.loaded.at(member).second][lane]
                           : static_cast<int>(find(leaf, member) - leaf.begin()) * lanes_ + lane;
      }
    return shuffles;
  }

  static bool isUniform(const Bundle &leaf) { return all_of(leaf, getSplatValue); }

  bool isWorthwhile() const {
    double saved = 0;
    for (const Permutation *store : stores_)
      saved += costOf(order_) * surroundings_.rateOf(store->outputs[0]);
    const double least = kLeastSaving * saved;
    SmallPtrSet<const Permutation *, 8> spared;
    for (const auto &[leaf, uses] : leaves_) {
      double made = 0;
      for (const Value *member : leaf)
        made =
            std::max(made, surroundings_.rateOf(isUniform(leaf) ? getSplatValue(member) : member));
      const Shuffles shuffles = shufflesFor(leaf);
      const double cost =
          isUniform(leaf) ? kUniformCost * !all_equal(leaf) : costOf(shuffles.selections);
      saved -= cost * std::min(made, uses);
      if (shuffles.load && spared.insert(shuffles.load).second &&
          none_of(shuffles.load->outputs, [&](Value *member) { return isStillNeeded(member); }))
        saved += costOf(shuffles.load->selections) * made;
    }
    return saved > least;
  }

  Bundle spreadUniform(IRBuilder<> &builder, const Bundle &leaf) const {
    Value *members = PoisonValue::get(
        FixedVectorType::get(leaf[0]->getType()->getScalarType(), PowerOf2Ceil(leaf.size())));
    for (const auto [index, member] : enumerate(leaf))
      members = builder.CreateInsertElement(members, getSplatValue(member), index);
    return map_to_vector<4>(order_, [&](Selection selection) {
      for (int &element : selection)
        element /= lanes_;
      return builder.CreateShuffleVector(members, selection);
    });
  }

  Bundle reordered(const Bundle &bundle, Instruction *place) const {
    if (const auto copies = copies_.find(bundle); copies != copies_.end())
      return copies->second;
    IRBuilder<> builder(place);
    if (isUniform(bundle))
      return spreadUniform(builder, bundle);
    const Shuffles shuffles = shufflesFor(bundle);
    return Bundle(permute(builder, shuffles.sources, shuffles.selections));
  }

  void restoreForRareUses(const Bundle &bundle) const {
    Selections inverse = order_;
    for (const auto [vector, selection] : enumerate(order_))
      for (const auto [lane, element] : enumerate(selection))
        inverse[element / lanes_][element % lanes_] = static_cast<int>(vector * lanes_ + lane);
    for (const auto [member, selection] : zip(bundle, inverse))
      for (Use &use : make_early_inc_range(member->uses()))
        if (!replaced_.contains(&use)) {
          IRBuilder<> builder(placeOf(use));
          use.set(permute(builder, copies_.at(bundle), selection)[0]);
        }
  }

  void rewrite() {
    for (const Bundle &bundle : operations_)
      for (size_t vector = 0; vector < order_.size(); ++vector) {
        Instruction *copy = cast<Instruction>(bundle[0])->clone();
        for (const Value *member : bundle)
          copy->andIRFlags(member);
        copy->dropUBImplyingAttrsAndMetadata();
        copy->dropPoisonGeneratingMetadata();
        copy->dropPoisonGeneratingReturnAttributes();
        copy->insertBefore(lastOf(bundle)->getIterator());
        copies_[bundle].push_back(copy);
      }
    for (const Bundle &bundle : operations_) {
      const Bundle &copies = copies_.at(bundle);
      for (const Use &operand : cast<Instruction>(bundle[0])->operands())
        if (operand->getType()->isVectorTy()) {
          Instruction *place =
              isa<PHINode>(bundle[0]) ? placeOf(operand) : cast<Instruction>(copies[0]);
          for (const auto [copy, value] :
               zip(copies, reordered(operandsLike(bundle, operand), place)))
            cast<Instruction>(copy)->setOperand(operand.getOperandNo(), value);
        }
    }
    for (const Permutation *store : stores_)
      for (const auto [output, value] :
           zip(store->outputs, reordered(membersOf(*store), cast<Instruction>(store->outputs[0]))))
        cast<Instruction>(output)->setOperand(0, value);
    for (const Bundle &bundle : operations_)
      restoreForRareUses(bundle);
  }

  const Surroundings &surroundings_;
  ArrayRef<const Permutation *> stores_;
  const Selections &order_;
  int lanes_;
  std::vector<Bundle> operations_;
  /// Each with how often it is used.
  std::map<Bundle, double> leaves_;
  /// The uses that go away with the old code.
  DenseSet<const Use *> replaced_;
  std::set<Bundle> excluded_;
  std::map<Bundle, Bundle> copies_;
};

bool movesEachLaneOnce(const Permutation &store) {
  return store.inputs.size() == store.outputs.size() &&
         none_of(store.selections,
                 [](const Selection &lanes) { return is_contained(lanes, -1); }) &&
         costOf(store.selections) > 0;
}

} // namespace

void computeInMemoryOrder(Function &function, const Permutations &permutations) {
  std::map<Selections, std::vector<const Permutation *>> byOrder;
  for (const Permutation &store : permutations.stores)
    if (movesEachLaneOnce(store))
      byOrder[store.selections].push_back(&store);
  if (byOrder.empty())
    return;
  const Surroundings surroundings(function, permutations.loads);
  bool changed = false;
  for (const auto &[order, stores] : byOrder)
    changed |= Reordering(surroundings, stores).run();
  if (changed)
    runLlvmPasses(function, "adce", nullptr);
}

} // namespace lanewise::simd
