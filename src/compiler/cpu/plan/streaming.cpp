#include "compiler/cpu/plan/streaming.h"

#include "compiler/cpu/common/atomics.h"
#include "compiler/cpu/common/calculation.h"
#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/common/prefetch.h"
#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/analysis/addresses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Enough lines in flight to cover the latency of memory.
constexpr int64_t kPrefetchBytes = 4096;
constexpr int64_t kPrefetchIterations = 4;
constexpr int64_t kPrefetchRounds = 2;
/// A run this long gains from prefetches within itself, though those near its end are wasted.
constexpr int64_t kLongRunBytes = 4 * kPrefetchBytes;
/// A line is still in the cache when an access this far behind gets to it.
constexpr int64_t kReuseBytes = 256 << 10;
/// Smaller stores that bypass the cache leave too many lines half written.
constexpr uint64_t kLeastBypassBytes = 32;
/// This many loads fill the miss buffers by themselves, and prefetches only compete with them.
constexpr int64_t kCrowdedStreams = 16;

struct Hint {
  /// Where to prefetch, relative to the access; 0 for nowhere.
  int64_t distance = 0;
  /// A store of whole lines goes around the cache, and needs no prefetch.
  bool bypasses = false;
  bool isCrowded = false;
};

bool isInGlobalMemory(const Instruction &access) {
  return getLoadStoreAddressSpace(&access) == static_cast<unsigned>(AddressSpace::Global);
}

void setHint(Instruction &access, const Hint &hint) {
  LLVMContext &context = access.getContext();
  const auto field = [&](int64_t value) {
    return ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt64Ty(context), value));
  };
  access.setMetadata(
      simd::kAccessHint,
      MDNode::get(context, {field(hint.distance), field(hint.bypasses), field(hint.isCrowded)}));
}

Hint hintOf(const Instruction &access) {
  const auto field = [&](unsigned index) {
    return mdconst::extract<ConstantInt>(access.getMetadata(simd::kAccessHint)->getOperand(index))
        ->getSExtValue();
  };
  return {field(0), field(1) != 0, field(2) != 0};
}

/// How an access moves through memory.
struct Course {
  /// How far ahead it will soon be; 0 if that is not known.
  int64_t distance = kPrefetchBytes;
  /// It finds in the cache what an access less than this far ahead has fetched.
  int64_t wake = kReuseBytes;
};

Course courseInLoop(const simd::AddressSum &address, const Loop &loop, bool smallObjects) {
  const int64_t step = simd::stepPerIteration(address, loop, smallObjects).value_or(0);
  return {step == 0 ? 0 : step * std::max(kPrefetchIterations, kPrefetchBytes / std::abs(step)),
          kLineBytes};
}

/// The bytes that an address moves when one of the region's parameters grows by one.
int64_t factorOf(const simd::AddressSum &address, const ItemFunction &item,
                 function_ref<bool(const Input &)> isWanted) {
  for (const auto &[term, factor] : address.terms)
    if (const auto *parameter = dyn_cast<llvm::Argument>(term.first);
        parameter && isInt<32>(factor) && isWanted(item.inputs[parameter->getArgNo()]))
      return factor;
  return 0;
}

/// Where a group's row does not continue in the next group, as in a transpose, what lies beyond it
/// is not needed soon. The same work-item of a later group shows what is.
Course courseAcrossGroups(const simd::AddressSum &address, const ItemFunction &item) {
  const std::optional<GroupSize> &size = item.geometry.localSize;
  const int64_t perItem = std::abs(factorOf(address, item, [](const Input &input) {
    return input.kind == Input::Kind::Position && input.index == 0;
  }));
  const int64_t perGroup = factorOf(address, item, [](const Input &input) {
    return input.kind == Input::Kind::Implicit && input.query.value == ImplicitValue::GroupId &&
           input.query.dimension == 0;
  });
  if (!size || item.geometry.laneDimension != 0 || perItem == 0 ||
      std::abs(perGroup) <= perItem * (*size)[0])
    return {};
  const int64_t rowBytes = perItem * (*size)[0];
  const int64_t wake = std::max(perItem, kLineBytes);
  if (rowBytes >= kLongRunBytes)
    return {.wake = wake};
  const int64_t groupBytes = rowBytes * (*size)[1] * (*size)[2];
  return {perGroup * divideCeilSigned(kPrefetchBytes, groupBytes), wake};
}

Course courseOutsideLoops(const simd::AddressSum &address, const ItemFunction &item) {
  const int64_t perRound =
      factorOf(address, item, [](const Input &input) { return input.kind == Input::Kind::Round; });
  return perRound == 0 ? courseAcrossGroups(address, item)
                       : Course{kPrefetchRounds * perRound, kLineBytes};
}

/// Returns a function that gives how many elements lie between an address and the next line.
Function *makeLeadIn(StoreInst &store, unsigned lanes) {
  const Function &region = *store.getFunction();
  Type *id = region.getArg(kPositionX)->getType();
  Function *leadIn =
      Function::Create(FunctionType::get(id, region.getFunctionType()->params(), false),
                       GlobalValue::InternalLinkage, "lead_in", store.getModule());
  IRBuilder<> builder(BasicBlock::Create(region.getContext(), "", leadIn));
  Value *address =
      copyCalculation(store.getPointerOperand(), builder, [&](Value *value) -> Value * {
        const auto *parameter = dyn_cast<llvm::Argument>(value);
        return parameter ? leadIn->getArg(parameter->getArgNo()) : nullptr;
      });
  if (!address) {
    leadIn->eraseFromParent();
    return nullptr;
  }
  const uint64_t bytes = store.getDataLayout().getTypeStoreSize(store.getValueOperand()->getType());
  Value *toLine = builder.CreateNeg(builder.CreateFreeze(builder.CreatePtrToInt(address, id)));
  builder.CreateRet(builder.CreateAnd(builder.CreateLShr(toLine, Log2_64(bytes)), lanes - 1));
  return leadIn;
}

bool fillsWholeVectors(const Instruction &access, const simd::ShapeAnalysis &shapes) {
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  const unsigned lanes = shapes.chunk().lanes;
  return isa<StoreInst>(access) && bytes * lanes >= kLeastBypassBytes &&
         static_cast<uint64_t>(
             shapes.shapeOf(getLoadStorePointerOperand(&access)).offset(lanes - 1)) ==
             bytes * (lanes - 1);
}

bool startsRowsOnLines(const simd::AddressSum &address, const Function &region) {
  return address.constant % kLineBytes == 0 && all_of(address.terms, [&](const auto &term) {
           return term.first.first == region.getArg(kPositionX) || term.second % kLineBytes == 0;
         });
}

/// Where a vector is shorter than a line, the parts of a tile share their prefetches.
class Prefetcher {
public:
  explicit Prefetcher(bool smallObjects) : smallObjects_(smallObjects) {}

  void prefetch(Instruction &before, Value *address, int64_t distance) {
    simd::AddressSum target = simd::decomposeAddress(address, smallObjects_);
    target.constant += distance;
    if (std::exchange(block_, before.getParent()) != before.getParent())
      fetched_.clear();
    if (any_of(fetched_, [&](const simd::AddressSum &line) {
          return line.hasSameTerms(target) && line.constant <= target.constant &&
                 target.constant < line.constant + kLineBytes;
        }))
      return;
    fetched_.push_back(std::move(target));
    IRBuilder<> builder(&before);
    // The first level has too few ways and miss buffers for many streams.
    emitPrefetch(builder, address, distance, CacheLevel::Second);
  }

private:
  bool smallObjects_;
  const BasicBlock *block_ = nullptr;
  std::vector<simd::AddressSum> fetched_;
};

void bypassCache(Instruction &store, Value *address, uint64_t bytes) {
  IRBuilder<> builder(&store);
  Value *isWholeLine = builder.CreateIsNull(
      builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), bytes - 1));
  if (isa<IntrinsicInst>(store))
    isWholeLine =
        builder.CreateLogicalAnd(builder.CreateAndReduce(store.getOperand(2)), isWholeLine);
  Instruction *whole = nullptr;
  Instruction *partial = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(isWholeLine), &store, &whole, &partial);
  builder.SetInsertPoint(whole);
  // Volatile, or LLVM merges the two stores again.
  builder.CreateAlignedStore(store.getOperand(0), address, Align(bytes), true)
      ->setMetadata(LLVMContext::MD_nontemporal,
                    MDNode::get(store.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
  store.moveBefore(partial->getIterator());
}

} // namespace

void markStreamsAcrossBarriers(Function &item, ArrayRef<Barrier> barriers, const VariantKey &key) {
  if (key.footprint == Footprint::Small || barriers.empty())
    return;
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  for (Instruction &access : instructions(item)) {
    const Loop *loop = loops.getLoopFor(access.getParent());
    if (!isa<LoadInst>(access) || !isInGlobalMemory(access) || !loop ||
        none_of(barriers, [&](const Barrier &barrier) { return loop->contains(barrier.block); }))
      continue;
    const std::optional<int64_t> step = simd::stepPerIteration(
        simd::decomposeAddress(getLoadStorePointerOperand(&access), key.smallBuffers), *loop,
        key.smallBuffers);
    if (step && *step != 0)
      setHint(access, {.distance = 2 * *step});
  }
}

Function *markStreams(Function &region, const simd::ShapeAnalysis &shapes, const ItemFunction &item,
                      const KernelManifest &manifest, const VariantKey &key) {
  if (key.footprint == Footprint::Small)
    return nullptr;
  // Stores that bypass the cache are not ordered before a flag that any region sets later.
  const bool mayBypass =
      key.footprint == Footprint::Huge && !key.schedule.cachesStores && key.disjointBuffers &&
      none_of(instructions(item.function),
              [](const Instruction &any) { return communicates(any, Peers::OutsideGroup); });
  struct Stream {
    simd::AddressSum address;
    Instruction *front;
    int64_t distance;
  };
  std::vector<Stream> streams;
  Function *leadIn = nullptr;
  const LoopInfo &loops = shapes.flow().loops();
  for (Instruction &access : instructions(region)) {
    Value *pointer = getLoadStorePointerOperand(&access);
    if (!simd::isPlainAccess(access) || access.isVolatile() ||
        shapes.shapeOf(pointer).span() == 0 || !isInGlobalMemory(access) ||
        access.hasMetadata(simd::kAccessHint))
      continue;
    const simd::AddressSum address = simd::decomposeAddress(pointer, key.smallBuffers);
    const Loop *loop = loops.getLoopFor(access.getParent());
    const Course course =
        loop ? courseInLoop(address, *loop, key.smallBuffers) : courseOutsideLoops(address, item);
    const auto *buffer = dyn_cast<llvm::Argument>(getUnderlyingObject(pointer));
    const Input *input = buffer ? &item.inputs[buffer->getArgNo()] : nullptr;
    if (mayBypass && input && input->kind == Input::Kind::Argument &&
        !manifest.arguments[input->index].isRead) {
      setHint(access, {.distance = course.distance, .bypasses = true});
      if (!leadIn && !loop && item.geometry.traversal == Traversal::Fused &&
          item.geometry.laneDimension == 0 && fillsWholeVectors(access, shapes) &&
          !startsRowsOnLines(address, region))
        leadIn = makeLeadIn(cast<StoreInst>(access), item.geometry.lanes);
      continue;
    }
    // Of accesses a constant apart, as in a stencil, the foremost fetches for the others.
    const auto stream = find_if(streams, [&](const Stream &other) {
      return other.address.hasSameTerms(address) &&
             std::abs(other.address.constant - address.constant) < course.wake &&
             loops.getLoopFor(other.front->getParent()) == loop;
    });
    if (stream == streams.end())
      streams.push_back({address, &access, course.distance});
    else if (address.constant >= stream->address.constant + kLineBytes)
      *stream = {address, &access, course.distance};
  }
  for (const Stream &stream : streams) {
    const auto isAlongside = [&](const Stream &other) {
      return isa<LoadInst>(other.front) && other.front->getParent() == stream.front->getParent();
    };
    setHint(*stream.front, {.distance = stream.distance,
                            .isCrowded = isa<LoadInst>(stream.front) &&
                                         count_if(streams, isAlongside) >= kCrowdedStreams});
  }
  return leadIn;
}

StreamHints lowerStreams(Function &entry, const VariantKey &key, const CpuTarget &target) {
  StreamHints hints;
  Prefetcher prefetcher(key.smallBuffers);
  const auto isHinted = [](const Instruction &access) {
    return access.hasMetadata(simd::kAccessHint);
  };
  for (Instruction *access :
       to_vector(make_pointer_range(make_filter_range(instructions(entry), isHinted)))) {
    const Hint hint = hintOf(*access);
    const bool stores = access->getType()->isVoidTy();
    Value *address = access->getOperand(stores ? 1 : 0);
    Type *type = stores ? access->getOperand(0)->getType() : access->getType();
    const uint64_t bytes = entry.getDataLayout().getTypeStoreSize(type);
    if (!type->isVectorTy())
      continue;
    if (hint.bypasses && stores && bytes >= kLeastBypassBytes) {
      bypassCache(*access, address, std::min<uint64_t>(bytes, kLineBytes));
      hints.bypassesCache = true;
    }
    hints.mayPrefetch |= hint.distance != 0;
    if (hint.distance == 0 || hint.isCrowded != key.schedule.flipsPrefetches)
      continue;
    // After bypassCache(), this is the store of a partial line, which may straddle two.
    for (uint64_t line = 0; line < bytes + hint.bypasses; line += kLineBytes)
      prefetcher.prefetch(*access, address, hint.distance + static_cast<int64_t>(line));
  }
  for (BasicBlock &block : entry)
    if (hints.bypassesCache && isa<ReturnInst>(block.getTerminator())) {
      IRBuilder<> builder(block.getTerminator());
      target.fenceStreamedStores(builder);
    }
  return hints;
}

} // namespace lanewise::cpu
