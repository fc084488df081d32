#include "compiler/simd/memory/record_access.h"

#include "compiler/simd/emit/indexed_address.h"
#include "compiler/simd/memory/dense_access.h"

using namespace llvm;

namespace lanewise::simd {
namespace {

struct Record {
  int64_t firstByte;
  int64_t elementBytes;
  unsigned elements;
};

Record recordOf(const AccessGroup &group) {
  const auto [first, last] = std::ranges::minmax(group.members, {}, &GroupedAccess::displacement);
  const auto bytes = static_cast<int64_t>(
      group.leader->getDataLayout().getTypeStoreSize(getLoadStoreType(group.leader)));
  return {first.displacement, bytes,
          static_cast<unsigned>((last.displacement - first.displacement) / bytes + 1)};
}

/// The address of each lane. One that is off uses the stack, or loads what one that is on does.
SmallVector<Value *> laneAddresses(Emitter &emitter, Instruction &access, const Record &record,
                                   unsigned part, Value *mask) {
  IRBuilder<> &builder = emitter.builder;
  const auto displace = [&](Value *address) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), address, record.firstByte);
  };
  Value *pointer = getLoadStorePointerOperand(&access);
  std::optional<IndexedAddress> indexed;
  if (isa<LoadInst>(access) || emitter.isFull(mask))
    indexed = indexedAddress(emitter, pointer, part);
  Value *keys = indexed ? indexed->indices : displace(emitter.vector(pointer, part));
  if (indexed)
    indexed->base = displace(indexed->base);
  if (!emitter.isFull(mask)) {
    Value *spare = builder.CreateAddrSpaceCast(
        emitter.newVariable(ArrayType::get(builder.getInt64Ty(), record.elements)),
        pointer->getType());
    Value *substitute = spare;
    if (indexed) {
      Value *on = builder.CreateOr(emitter.bitsOf(mask), uint64_t{1} << (emitter.chunk.lanes - 1));
      substitute = builder.CreateExtractElement(
          builder.CreateSelect(mask, keys, Constant::getNullValue(keys->getType())),
          builder.CreateBinaryIntrinsic(Intrinsic::cttz, on, builder.getTrue()));
      indexed->base = builder.CreateSelect(emitter.any(mask), indexed->base, spare);
    }
    keys = builder.CreateSelect(mask, keys, emitter.splat(substitute));
  }

  // Through memory, because extracting each lane costs more than loading it.
  AllocaInst *spilled = emitter.newVariable(keys->getType());
  builder.CreateStore(keys, spilled, true);
  Type *keyType = keys->getType()->getScalarType();
  SmallVector<Value *> addresses;
  for (unsigned lane = 0; lane < emitter.chunk.lanes; ++lane) {
    Value *key =
        builder.CreateLoad(keyType, builder.CreateConstGEP1_32(keyType, spilled, lane), true);
    addresses.push_back(indexed ? indexed->at(builder, key) : key);
  }
  return addresses;
}

} // namespace

bool isRecordAccess(const AccessGroup &group, unsigned lanes) {
  const Record record = recordOf(group);
  const size_t mostElements = (isa<LoadInst>(group.leader) ? 3 : 1) * group.members.size();
  return record.elements > 1 && record.elements <= lanes && record.elements <= mostElements;
}

SmallVector<Value *> gatherRecords(Emitter &emitter, const AccessGroup &group, unsigned part,
                                   Value *mask) {
  IRBuilder<> &builder = emitter.builder;
  const Record record = recordOf(group);
  const unsigned pitch = PowerOf2Ceil(record.elements);
  Type *type = FixedVectorType::get(group.leader->getType(), pitch);
  SmallVector<Constant *> wanted;
  for (unsigned element = 0; element < pitch; ++element)
    wanted.push_back(builder.getInt1(element < record.elements));

  SmallVector<Value *> records;
  for (Value *address : laneAddresses(emitter, *group.leader, record, part, mask))
    records.push_back(
        pitch == record.elements
            ? static_cast<Value *>(builder.CreateAlignedLoad(type, address, Align(1)))
            : builder.CreateMaskedLoad(type, address, Align(1), ConstantVector::get(wanted)));

  SmallVector<unsigned> elements;
  for (const GroupedAccess &member : group.members)
    elements.push_back((member.displacement - record.firstByte) / record.elementBytes);
  auto values = to_vector_of<Value *>(
      emitter.permutations.loads.emplace_back(splitRecords(builder, records, elements)).outputs);
  for (auto [value, member] : zip(values, group.members))
    value = castElements(builder, value, emitter.widenType(member.access->getType()));
  return values;
}

void scatterRecords(Emitter &emitter, const AccessGroup &group, unsigned part, Value *mask) {
  IRBuilder<> &builder = emitter.builder;
  const Record record = recordOf(group);
  SmallVector<Value *> elements(record.elements);
  for (const GroupedAccess &member : group.members)
    elements[(member.displacement - record.firstByte) / record.elementBytes] =
        castElements(builder, emitter.vector(member.access->getOperand(0), part),
                     emitter.widenType(getLoadStoreType(group.leader)));
  const SmallVector<Value *> addresses = laneAddresses(emitter, *group.leader, record, part, mask);
  for (const auto [contents, address] : zip(joinRecords(builder, elements), addresses))
    builder.CreateAlignedStore(contents, address, Align(1))->setAAMetadata(group.aliasing());
}

} // namespace lanewise::simd
