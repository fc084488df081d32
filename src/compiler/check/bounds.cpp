#include "compiler/check/bounds.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/kernels.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/Utils/Local.h>

using namespace llvm;

namespace lanewise::check {
namespace {

constexpr std::array kFields{&Bounds::object, &Bounds::offset, &Bounds::readableBytes,
                             &Bounds::writableBytes};
/// No object lies below this address.
constexpr uint64_t kNullPageBytes = 4096;

IRBuilder<> after(Instruction &definition) {
  return {definition.getParent(), isa<PHINode>(definition)
                                      ? definition.getParent()->getFirstInsertionPt()
                                      : std::next(definition.getIterator())};
}

Bounds select(IRBuilderBase &builder, Value *condition, const Bounds &ifTrue, Bounds result) {
  for (const auto field : kFields)
    if (ifTrue.*field != result.*field)
      result.*field = builder.CreateSelect(condition, ifTrue.*field, result.*field);
  return result;
}

Bounds noObject(IRBuilderBase &builder, Value *offset, Value *bytes) {
  return {builder.getInt32(kUnknownObject), offset, bytes, bytes};
}

/// The name as the source has it. Clang calls a local array KERNEL.NAME, and inlining adds suffixes
/// to the names of private ones.
StringRef sourceNameOf(const Value &variable) {
  StringRef name = variable.getName();
  if (isa<AllocaInst>(variable) || name.starts_with('.'))
    return name.split('.').first;
  name.consume_back(kProgramSymbolSuffix);
  // A second variable of the same name has a number after it.
  if (const auto [stem, number] = name.rsplit('.'); !number.empty() && all_of(number, isDigit))
    name = stem;
  return name.substr(name.rfind('.') + 1);
}

/// Adds the pointers and loaded values to which an address is the sum of offsets, or a masking.
void addSourcesOf(Value &integer, SetVector<Value *> &sources) {
  SetVector<Value *> parts;
  parts.insert(&integer);
  for (size_t index = 0; index < parts.size(); ++index) {
    auto *part = dyn_cast<Instruction>(parts[index]);
    if (isa_and_present<PtrToIntInst, LoadInst>(part))
      sources.insert(part);
    else if (part && (part->getOpcode() == Instruction::Add || part->isBitwiseLogicOp() ||
                      part->getOpcode() == Instruction::Sub))
      parts.insert_range(part->operands());
  }
}

} // namespace

std::optional<Bounds> BoundsTracker::of(Value &pointer) {
  if (const auto found = known.find(&pointer); found != known.end())
    return found->second;
  const std::optional<Bounds> bounds = compute(pointer);
  return known[&pointer] = bounds;
}

std::optional<Bounds> BoundsTracker::compute(Value &pointer) {
  const DataLayout &layout = context.kernel.getDataLayout();
  if (auto *parameter = dyn_cast<llvm::Argument>(&pointer))
    return ofParameter(*parameter);
  if (auto *variable = dyn_cast<GlobalVariable>(&pointer))
    return ofVariable(pointer, layout.getTypeAllocSize(variable->getValueType()),
                      variable->isConstant());
  if (auto *variable = dyn_cast<AllocaInst>(&pointer); variable && variable->isStaticAlloca())
    return ofVariable(pointer, *variable->getAllocationSize(layout), /*isConstant=*/false);
  if (isa<AddrSpaceCastOperator, FreezeInst>(pointer))
    return of(*cast<User>(pointer).getOperand(0));

  auto *instruction = dyn_cast<Instruction>(&pointer);
  IRBuilder<> builder = instruction ? after(*instruction) : context.atEntry();
  if (auto *element = dyn_cast<GEPOperator>(&pointer)) {
    std::optional<Bounds> bounds = of(*element->getPointerOperand());
    if (bounds)
      bounds->offset = builder.CreateAdd(
          bounds->offset, emitGEPOffset(&builder, layout, element, /*NoAssumptions=*/true));
    return bounds;
  }
  if (!instruction)
    return noObject(builder, builder.getInt64(0), builder.getInt64(0));
  if (auto *choice = dyn_cast<SelectInst>(instruction)) {
    const Bounds ifTrue = orUnlimited(*choice->getTrueValue());
    return select(builder, choice->getCondition(), ifTrue, orUnlimited(*choice->getFalseValue()));
  }
  if (auto *phi = dyn_cast<PHINode>(instruction))
    return ofPhi(*phi);
  if (auto *cast = dyn_cast<IntToPtrInst>(instruction))
    return ofInteger(*cast);
  if (asImplicitQuery(*instruction))
    return std::nullopt;
  return lookUp(*instruction);
}

Bounds BoundsTracker::orUnlimited(Value &pointer) {
  IRBuilder<> builder = context.atEntry();
  return of(pointer).value_or(noObject(builder, builder.getInt64(INT64_MAX), builder.getInt64(-1)));
}

std::optional<Bounds> BoundsTracker::ofParameter(llvm::Argument &parameter) {
  const unsigned index = parameter.getArgNo();
  const Argument &argument = context.manifest.arguments[index];
  IRBuilder<> builder = context.atEntry();
  if (argument.kind == ArgumentKind::Image)
    return std::nullopt;
  if (argument.kind == ArgumentKind::Struct)
    return ofVariable(parameter, argument.size, /*isConstant=*/false);
  return Bounds{builder.getInt32(index),
                context.argumentBound(index, offsetof(ArgumentBounds, offset)),
                context.argumentBound(index, offsetof(ArgumentBounds, readableBytes)),
                context.argumentBound(index, offsetof(ArgumentBounds, writableBytes))};
}

Bounds BoundsTracker::ofVariable(Value &variable, uint64_t bytes, bool isConstant) {
  IRBuilder<> builder = context.atEntry();
  const AddressSpace space =
      addressSpaceOf(*context.kernel.getParent(), variable.getType()->getPointerAddressSpace());
  return {context.addVariable(sourceNameOf(variable), space, bytes), builder.getInt64(0),
          builder.getInt64(bytes), builder.getInt64(isConstant ? 0 : bytes)};
}

Bounds BoundsTracker::ofPhi(PHINode &phi) {
  IRBuilder<> builder(&phi);
  Bounds bounds{};
  for (const auto field : kFields)
    bounds.*field = builder.CreatePHI(
        field == &Bounds::object ? builder.getInt32Ty() : builder.getInt64Ty(), 2);
  known[&phi] = bounds;
  for (unsigned edge = 0; edge < phi.getNumIncomingValues(); ++edge) {
    const Bounds incoming = orUnlimited(*phi.getIncomingValue(edge));
    for (const auto field : kFields)
      cast<PHINode>(bounds.*field)->addIncoming(incoming.*field, phi.getIncomingBlock(edge));
  }
  return bounds;
}

/// Follows arithmetic on the address of one pointer, as in `(global T *)((size_t)p + n & ~15)`.
std::optional<Bounds> BoundsTracker::ofInteger(IntToPtrInst &cast) {
  SetVector<Value *> sources;
  addSourcesOf(*cast.getOperand(0), sources);
  // An address that is read from an image's descriptor is that of its pixels.
  if (any_of(sources, [&](Value *source) {
        return isa<LoadInst>(source) && !of(*getLoadStorePointerOperand(source));
      }))
    return std::nullopt;
  auto *base = sources.size() == 1 ? dyn_cast<PtrToIntInst>(sources.front()) : nullptr;
  if (!base || !base->getType()->isIntegerTy(64))
    return lookUp(cast);
  IRBuilder<> builder = after(cast);
  std::optional<Bounds> bounds = of(*base->getPointerOperand());
  if (bounds)
    bounds->offset = builder.CreateAdd(bounds->offset, builder.CreateSub(cast.getOperand(0), base));
  return bounds;
}

/// A pointer that comes from memory takes the bounds of the buffer arguments that it points into.
/// Failing that, it takes those of a shared allocation. Any other memory of the process may be
/// meant too, so of the rest only the null page is refused.
Bounds BoundsTracker::lookUp(Instruction &pointer) {
  IRBuilder<> builder = after(pointer);
  Value *address = builder.CreatePtrToInt(&pointer, builder.getInt64Ty());
  Value *object = builder.getInt32(kUnknownObject);
  Value *first = builder.getInt64(-1);
  Value *readableEnd = builder.getInt64(0);
  Value *writableEnd = builder.getInt64(0);
  for (const auto [index, argument] : enumerate(context.manifest.arguments)) {
    if (argument.kind != ArgumentKind::Pointer)
      continue;
    Value *start = context.argumentBound(index, offsetof(ArgumentBounds, start));
    Value *readable = context.argumentBound(index, offsetof(ArgumentBounds, readableBytes));
    Value *writable = context.argumentBound(index, offsetof(ArgumentBounds, writableBytes));
    Value *isInside =
        builder.CreateAnd(builder.CreateICmpULE(builder.CreateSub(address, start), readable),
                          builder.CreateIsNotNull(start));
    const auto extend = [&](Value *&edge, Intrinsic::ID outer, Value *own) {
      edge = builder.CreateSelect(isInside, builder.CreateBinaryIntrinsic(outer, edge, own), edge);
    };
    extend(first, Intrinsic::umin, start);
    extend(readableEnd, Intrinsic::umax, builder.CreateAdd(start, readable));
    extend(writableEnd, Intrinsic::umax, builder.CreateAdd(start, writable));
    object = builder.CreateSelect(builder.CreateAnd(isInside, builder.CreateICmpEQ(first, start)),
                                  builder.getInt32(index), object);
  }
  const Bounds found{object, builder.CreateSub(address, first),
                     builder.CreateSub(readableEnd, first), builder.CreateSub(writableEnd, first)};
  Value *isNull = builder.CreateICmpULT(address, builder.getInt64(kNullPageBytes));
  Bounds other = noObject(builder, address,
                          builder.CreateSelect(isNull, builder.getInt64(0), builder.getInt64(-1)));
  if (context.manifest.usesDefaultResource) {
    const auto [entry, start, bytes] = context.findAllocation(builder, address);
    other = select(builder, builder.CreateIsNull(entry), other,
                   {builder.CreateOr(entry, kFirstAllocation), builder.CreateSub(address, start),
                    bytes, bytes});
  }
  return select(builder, builder.CreateIsNull(readableEnd), other, found);
}

} // namespace lanewise::check
