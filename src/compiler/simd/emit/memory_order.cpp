// Grows a graph of bundles backwards from the stores, or from where loaded members part. A bundle
// is rebuilt as one value for each vector in memory: by repeating its operation if all members have
// the same one, and else by shuffles.
#include "compiler/simd/emit/memory_order.h"

#include "compiler/simd/emit/bundles.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>

#include <map>
#include <set>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kMemoryOrder("memory-order");

using Selections = SmallVector<Selection, 4>;

/// A use this much rarer than its value gets the members back by shuffles.
constexpr double kRareShare = 1.0 / 16;
constexpr double kUniformCost = 2;
/// As a share of the shuffles at the ends of the graph.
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

/// The selections that undo `selections`, with -1 for elements that those leave out.
Selections inverseOf(ArrayRef<Selection> selections) {
  const auto lanes = static_cast<int>(selections[0].size());
  Selections inverse(selections.size(), Selection(lanes, -1));
  for (const auto [vector, selection] : enumerate(selections))
    for (const auto [lane, element] : enumerate(selection))
      if (element >= 0)
        inverse[element / lanes][element % lanes] = static_cast<int>(vector * lanes + lane);
  return inverse;
}

/// What all orders share.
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

/// Rewrites what leads to `stores` and `partings` for one layout of the members.
class Reordering {
public:
  Reordering(const Surroundings &surroundings, const Selections &order,
             ArrayRef<const Permutation *> stores, ArrayRef<Parting> partings)
      : surroundings_(surroundings), stores_(stores), partings_(partings), order_(order),
        inverse_(inverseOf(order)), lanes_(static_cast<int>(order_[0].size())) {}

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
    for (const Parting &parting : partings_) {
      pending.emplace_back(parting.members, parting.place);
      replaced_.insert_range(parting.uses);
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
    double restored = 0;
    for (const Parting &parting : partings_)
      restored += costOf(inverse_) * surroundings_.rateOf(parting.place);
    const double least = kLeastSaving * (saved + restored);
    saved -= restored;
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
    for (const auto [member, selection] : zip(bundle, inverse_))
      for (Use &use : make_early_inc_range(member->uses()))
        if (!replaced_.contains(&use)) {
          IRBuilder<> builder(placeOf(use));
          use.set(permute(builder, copies_.at(bundle), selection)[0]);
        }
  }

  void restoreAt(const Parting &parting) const {
    const auto copies = copies_.find(parting.members);
    if (copies == copies_.end())
      return;
    IRBuilder<> builder(parting.place);
    const SmallVector<Value *> members = permute(builder, copies->second, inverse_);
    for (Use *use : parting.uses)
      use->set(members[find(parting.members, use->get()) - parting.members.begin()]);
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
    for (const Parting &parting : partings_)
      restoreAt(parting);
    for (const Bundle &bundle : operations_)
      restoreForRareUses(bundle);
  }

  const Surroundings &surroundings_;
  ArrayRef<const Permutation *> stores_;
  ArrayRef<Parting> partings_;
  const Selections &order_;
  Selections inverse_;
  int lanes_;
  std::vector<Bundle> operations_;
  /// Each with how often it is used.
  std::map<Bundle, double> leaves_;
  /// The uses that go away with the old code.
  DenseSet<const Use *> replaced_;
  std::set<Bundle> excluded_;
  std::map<Bundle, Bundle> copies_;
};

bool movesEachLaneOnce(const Permutation &permutation) {
  return permutation.inputs.size() == permutation.outputs.size() &&
         all_of(permutation.inputs,
                [&](const Value *input) {
                  return input && cast<FixedVectorType>(input->getType())->getNumElements() ==
                                      permutation.selections[0].size();
                }) &&
         none_of(inverseOf(permutation.selections),
                 [](const Selection &lanes) { return is_contained(lanes, -1); }) &&
         costOf(permutation.selections) > 0;
}

} // namespace

void computeInMemoryOrder(Function &function, const Permutations &permutations) {
  std::map<Selections, std::vector<const Permutation *>> storesByOrder;
  for (const Permutation &store : permutations.stores)
    if (movesEachLaneOnce(store))
      storesByOrder[store.selections].push_back(&store);
  std::map<Selections, std::vector<Bundle>> loadsByOrder;
  for (const Permutation &load : permutations.loads)
    if (movesEachLaneOnce(load) && all_of(load.outputs, IsaAndPresentPred<Instruction>))
      loadsByOrder[inverseOf(load.selections)].emplace_back(load.outputs.begin(),
                                                            load.outputs.end());
  if (storesByOrder.empty() && loadsByOrder.empty())
    return;

  const Surroundings surroundings(function, permutations.loads);
  bool changed = false;
  for (const auto &[order, stores] : storesByOrder)
    changed |= Reordering(surroundings, order, stores, {}).run();
  // A rewrite leaves dead operations behind, which would mislead a search from the loads.
  for (const auto &[order, loads] : loadsByOrder)
    changed =
        changed ||
        Reordering(surroundings, order, {}, findPartings(loads, surroundings.dominators)).run();
  kMemoryOrder.add(changed);
  if (changed)
    runLlvmPasses(function, "adce", nullptr);
}

} // namespace lanewise::simd
