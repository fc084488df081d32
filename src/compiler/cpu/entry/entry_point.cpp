#include "compiler/cpu/entry/entry_point.h"

#include "abi/cpu_launch.h"
#include "compiler/cpu/common/counted_loop.h"
#include "compiler/cpu/item/launch_values.h"
#include "compiler/cpu/regions/rounds.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// What the loops of all regions share.
struct Frame {
  const ItemFunction &item;
  LaunchValues &launch;
  IRBuilder<> &builder;
  /// Two copies, or the first chunk would overwrite a loop counter that the second has yet to read.
  Value *stateIn;
  Value *stateOut;
  Value *undefinedState;
  Value *round;
  SmallVector<CallInst *> calls;

  Value *id(uint64_t value) const { return ConstantInt::get(item.idType(), value); }
  Value *report(size_t offset) const {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), stateOut, offset);
  }
  BasicBlock *newBlock(const Twine &name) const {
    return BasicBlock::Create(builder.getContext(), name, launch.entry());
  }
  Value *itemCount() const {
    const Triple &size = launch.localSize();
    return builder.CreateMul(builder.CreateMul(size[0], size[1]), size[2]);
  }
  void onlyIf(Value *condition, function_ref<void()> body) const {
    BasicBlock *then = newBlock("then");
    BasicBlock *after = newBlock("after");
    builder.CreateCondBr(condition, then, after);
    builder.SetInsertPoint(then);
    body();
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
  }
};

class WorkItemLoops {
public:
  WorkItemLoops(Frame &frame, const Region &region, const RegionCode &code)
      : frame_(frame), builder_(frame.builder), geometry_(frame.item.geometry), region_(region),
        code_(code) {
    for (unsigned loop = 0; loop < 3; ++loop) {
      const unsigned dimension = geometry_.dimensionOf(loop);
      Value *size = frame.launch.stepSize()[dimension];
      begin_[loop] = frame.id(0);
      if (!geometry_.isWhole(loop)) {
        begin_[loop] = frame.launch.origin()[dimension];
        end_[loop] = builder_.CreateNUWAdd(begin_[loop], size);
      } else if (const std::optional<uint32_t> &extent = region.extents[loop]) {
        end_[loop] = frame.id(*extent);
      } else {
        end_[loop] = geometry_.traversal == Traversal::Flat ? frame.itemCount() : size;
      }
    }
  }

  void emit() {
    loop(begin_[2], end_[2], 1, [&](Value *z) {
      loop(begin_[1], end_[1], code_.choice.tile.rows, [&](Value *y) {
        const auto body = [&](Value *x) { runTile({x, y, z}); };
        const unsigned width = code_.lanes * code_.choice.tile.columns;
        if (region_.reportsRowLimit)
          emitCountedLoop(
              builder_, begin_[0], [&] { return reportedEnd(); }, frame_.id(width), body);
        else if (code_.leadIn)
          runShiftedRow({begin_[0], y, z}, width, body);
        else
          loop(begin_[0], end_[0], width, body);
      });
    });
  }

private:
  void loop(Value *begin, Value *end, uint64_t step, LoopBody body) {
    const auto *known = dyn_cast<ConstantInt>(end);
    if (known && known->getZExtValue() <= step)
      body(begin);
    else
      emitCountedLoop(builder_, begin, end, step, body);
  }

  Value *lesser(Value *left, Value *right) {
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, right);
  }

  Value *plus(Value *value, uint64_t amount) {
    return amount == 0 ? value : builder_.CreateAdd(value, frame_.id(amount), "", true, true);
  }

  Value *reportedEnd() {
    Value *limit =
        builder_.CreateLoad(builder_.getInt64Ty(), frame_.report(offsetof(RegionReport, rowLimit)));
    return builder_.CreateTrunc(lesser(limit, builder_.CreateZExt(end_[0], limit->getType())),
                                end_[0]->getType());
  }

  void runShiftedRow(const Triple &start, unsigned width, LoopBody body) {
    Value *first = lesser(builder_.CreateAdd(start[0], call(code_.leadIn, start, {})), end_[0]);
    frame_.onlyIf(builder_.CreateICmpNE(first, start[0]),
                  [&] { call(code_.careful, start, {}, first); });
    frame_.onlyIf(builder_.CreateICmpNE(first, end_[0]),
                  [&] { emitCountedLoop(builder_, first, end_[0], width, body); });
  }

  void runTile(const Triple &corner) {
    const Tile &tile = code_.choice.tile;
    if (!code_.fast || !code_.careful) {
      call(code_.fast ? code_.fast : code_.careful, corner, tile);
      return;
    }
    BasicBlock *careful = frame_.newBlock("careful");
    BasicBlock *done = frame_.newBlock("tile.done");
    MDNode *likely = MDBuilder(builder_.getContext()).createLikelyBranchWeights();
    Value *right = plus(corner[0], uint64_t{code_.lanes} * tile.columns);
    Value *bottom = plus(corner[1], tile.rows);
    if (code_.hasPartialTiles) {
      BasicBlock *fast = frame_.newBlock("fast");
      Value *fitsRow = builder_.CreateICmpULE(right, end_[0]);
      builder_.CreateCondBr(builder_.CreateAnd(fitsRow, builder_.CreateICmpULE(bottom, end_[1])),
                            fast, careful, likely);
      builder_.SetInsertPoint(fast);
    }
    builder_.CreateCondBr(call(code_.fast, corner, tile), done, careful, likely);

    builder_.SetInsertPoint(careful);
    const auto within = [&](unsigned axis, unsigned parts, Value *edge, unsigned step,
                            LoopBody body) {
      if (parts == 1)
        body(corner[axis]);
      else
        emitCountedLoop(builder_, corner[axis], lesser(edge, end_[axis]), step, body);
    };
    within(1, tile.rows, bottom, 1, [&](Value *y) {
      within(0, tile.columns, right, code_.lanes,
             [&](Value *x) { call(code_.careful, {x, y, corner[2]}, {}); });
    });
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  Value *slotOf(const Triple &position) {
    if (geometry_.traversal != Traversal::Rows)
      return geometry_.traversal == Traversal::Flat ? position[0] : frame_.id(0);
    const Triple &size = frame_.launch.localSize();
    const std::optional<uint32_t> pitch = geometry_.slotsPerRow();
    Value *row = builder_.CreateNUWAdd(
        builder_.CreateNUWMul(position[2], size[geometry_.dimensionOf(1)]), position[1]);
    return builder_.CreateNUWAdd(builder_.CreateNUWMul(row, pitch ? frame_.id(*pitch) : size[0]),
                                 position[0]);
  }

  Value *inputOf(unsigned input, const Triple &position, unsigned part) {
    switch (frame_.item.inputs[input].kind) {
    case Input::Kind::Position:
      return position[input];
    case Input::Kind::Slot:
      return slotOf(position);
    case Input::Kind::ChunkSlot:
      return frame_.id(uint64_t{part} * code_.lanes);
    case Input::Kind::StateIn:
      return frame_.stateIn;
    case Input::Kind::StateOut:
      return frame_.stateOut;
    case Input::Kind::Round:
      return frame_.round;
    default:
      return frame_.launch.valueOf(input);
    }
  }

  Value *call(Function *function, const Triple &corner, const Tile &tile, Value *end = nullptr) {
    SmallVector<Triple> positions;
    for (unsigned row = 0; row < tile.rows; ++row)
      for (unsigned column = 0; column < tile.columns; ++column)
        positions.push_back(
            {plus(corner[0], uint64_t{column} * code_.lanes), plus(corner[1], row), corner[2]});
    SmallVector<Value *> arguments;
    for (unsigned input = 0; input < frame_.item.inputs.size(); ++input)
      for (const auto [part, position] : enumerate(positions))
        arguments.push_back(inputOf(input, position, part));
    if (arguments.size() < function->arg_size())
      arguments.push_back(builder_.CreateTrunc(
          lesser(builder_.CreateSub(end ? end : end_[0], corner[0]), frame_.id(code_.lanes)),
          builder_.getInt32Ty()));
    return frame_.calls.emplace_back(builder_.CreateCall(function, arguments));
  }

  Frame &frame_;
  IRBuilder<> &builder_;
  const Geometry &geometry_;
  const Region &region_;
  const RegionCode &code_;
  Triple begin_{};
  Triple end_{};
};

void emitRegions(Frame &frame, const RegionGraph &graph, ArrayRef<RegionCode> code) {
  IRBuilder<> &builder = frame.builder;
  SmallVector<BasicBlock *> starts;
  for (const Region &region : drop_end(graph.regions, graph.runsInRounds))
    starts.push_back(frame.newBlock(region.function->getName()));
  BasicBlock *done = frame.newBlock("group.done");
  builder.CreateBr(starts[0]);

  for (const auto [region, regionCode, start] : zip(graph.regions, code, starts)) {
    builder.SetInsertPoint(start);
    if (region.step)
      emitGroupStep(builder, *region.step, frame.launch.scratch(), frame.itemCount());
    builder.CreateMemCpy(frame.stateIn, Align(), frame.stateOut, Align(), graph.stateBytes);
    // Forgetting the old state shows LLVM that what the region stores is loop-invariant.
    builder.CreateMemCpy(frame.stateOut, Align(), frame.undefinedState, Align(), graph.stateBytes);
    Value *next = frame.report(offsetof(RegionReport, next));
    if (graph.nextMayStayUnset)
      builder.CreateStore(builder.getInt64(0), next);
    builder.CreateStore(builder.getInt64(-1), frame.report(offsetof(RegionReport, rowLimit)));
    WorkItemLoops(frame, region, regionCode).emit();

    const auto target = [&](unsigned number) { return number == 0 ? done : starts[number]; };
    const bool mayEnd = graph.nextMayStayUnset || region.successors.empty();
    SwitchInst *choice = builder.CreateSwitch(builder.CreateLoad(builder.getInt64Ty(), next),
                                              target(mayEnd ? 0 : region.successors[0]));
    for (const unsigned number : drop_begin(region.successors, mayEnd ? 0 : 1))
      choice->addCase(builder.getInt64(number), target(number));
  }
  builder.SetInsertPoint(done);
}

/// Leaves the number of the last round in the frame.
void emitRounds(Frame &frame, const Region &region, const RegionCode &code, GroupRange groups) {
  IRBuilder<> &builder = frame.builder;
  const auto isReported = [&](size_t field) {
    return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt64Ty(), frame.report(field)));
  };
  const auto emitEnd = [&] {
    Value *someLeave = isReported(offsetof(RoundReport, leaves));
    Value *allGoOn =
        builder.CreateAnd(isReported(offsetof(RoundReport, goesOn)), builder.CreateNot(someLeave));
    return builder.CreateSelect(allGoOn, frame.id(kMostRounds), frame.id(0));
  };
  emitCountedLoop(builder, frame.id(0), emitEnd, frame.id(1), [&](Value *round) {
    frame.round = round;
    builder.CreateMemSet(frame.stateOut, builder.getInt8(0), sizeof(RoundReport), Align());
    frame.launch.forEachGroup(groups, [&] { WorkItemLoops(frame, region, code).emit(); });
  });
}

void renameMetadata(Function &function, unsigned from, unsigned to) {
  for (Instruction &instruction : instructions(function))
    if (MDNode *node = instruction.getMetadata(from)) {
      instruction.setMetadata(from, nullptr);
      instruction.setMetadata(to, node);
    }
}

// The inliner gives each call its own copy of the callee's alias scopes, but ours hold everywhere.
void inlineKeepingScopes(Function &entry, ArrayRef<CallInst *> calls) {
  LLVMContext &context = entry.getContext();
  const std::array<std::pair<unsigned, unsigned>, 2> kinds{
      {{LLVMContext::MD_alias_scope, context.getMDKindID("hidden.scope")},
       {LLVMContext::MD_noalias, context.getMDKindID("hidden.noalias")}}};
  for (CallInst *call : calls) {
    for (const auto &[real, hidden] : kinds)
      renameMetadata(*call->getCalledFunction(), real, hidden);
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }
  for (const auto &[real, hidden] : kinds)
    renameMetadata(entry, hidden, real);
}

} // namespace

Function *buildEntryPoint(const ItemFunction &item, const KernelManifest &manifest,
                          const RegionGraph &graph, ArrayRef<RegionCode> code) {
  IRBuilder<> builder(item.function->getContext());
  LaunchValues launch(item, manifest, builder);
  const auto newState = [&] {
    AllocaInst *state = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), graph.stateBytes));
    state->setAlignment(Align(kLaunchAlignment));
    return state;
  };
  Frame frame{.item = item,
              .launch = launch,
              .builder = builder,
              .stateIn = newState(),
              .stateOut = newState(),
              .undefinedState = newState(),
              .round = ConstantInt::get(item.idType(), 0)};
  const auto emitGroups = [&](GroupRange groups) {
    launch.forEachGroup(groups, [&] { emitRegions(frame, graph, code); });
  };
  static_assert(sizeof(RoundReport) <= sizeof(RegionReport));
  if (graph.runsInRounds)
    launch.forEachPiece(kItemsPerRound, [&](GroupRange groups) {
      emitRounds(frame, graph.regions.back(), code.back(), groups);
      emitGroups(groups);
    });
  else
    emitGroups(launch.groups());
  builder.CreateRetVoid();
  inlineKeepingScopes(*launch.entry(), frame.calls);
  launch.entry()->setSubprogram(item.function->getSubprogram());
  item.function->setSubprogram(nullptr);
  return launch.entry();
}

} // namespace lanewise::cpu
