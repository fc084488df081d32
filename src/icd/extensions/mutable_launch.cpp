#include "icd/extensions/mutable_launch.h"

#include "icd/common/commands.h"
#include "icd/common/entry.h"
#include "icd/common/info_reply.h"

#include <algorithm>

namespace lanewise {
namespace {

constexpr cl_properties kUpdatableFieldsProperty = 0x12B1;
constexpr cl_properties kAssertsProperty = 0x12B8;

enum Field : uint8_t {
  GlobalOffset = 1,
  GlobalSize = 2,
  LocalSize = 4,
  ArgumentValues = 8,
  ExecutionInfo = 16,
};

enum Query : uint16_t {
  QueueQuery = 0x12A0,
  BufferQuery,
  PropertiesQuery,
  KernelQuery,
  DimensionsQuery,
  OffsetQuery,
  GlobalSizeQuery,
  LocalSizeQuery,
  TypeQuery = 0x12AD,
};

/// cl_mutable_dispatch_arg_khr, and cl_mutable_dispatch_exec_info_khr.
struct Setting {
  cl_uint key;
  size_t size;
  const void *value;
};

/// cl_mutable_dispatch_config_khr.
struct Configuration {
  _cl_mutable_command_khr *command;
  cl_uint argumentCount;
  cl_uint sharedArgumentCount;
  cl_uint infoCount;
  cl_uint dimensions;
  const Setting *arguments;
  const Setting *sharedArguments;
  const Setting *infos;
  const size_t *offset;
  const size_t *global;
  const size_t *local;
};

/// Null if the host has yet to set arguments, and can.
Ref<Command> describe(const MutableLaunch &launch, const MutableLaunch::State &state) {
  const Queue &queue = launch.owner.queue();
  if (state.arguments.areAllSet() || !launch.owner.options().isMutable ||
      (launch.updatableFields & ArgumentValues) == 0)
    return launchKernel(queue, *launch.kernel, state.arguments, state.range);
  fitRange(queue, *launch.kernel, state.range);
  return nullptr;
}

void reconfigure(const MutableLaunch &launch, const Configuration &change,
                 MutableLaunch::State &state) {
  const cl_bitfield changed =
      (change.offset ? GlobalOffset : 0) | (change.global ? GlobalSize : 0) |
      (change.local ? LocalSize : 0) | (change.infoCount != 0 ? ExecutionInfo : 0) |
      (change.argumentCount != 0 || change.sharedArgumentCount != 0 ? ArgumentValues : 0);
  NDRange &range = state.range;
  require((changed & ~launch.updatableFields) == 0 &&
              (change.dimensions == 0 || change.dimensions == range.dimensions),
          CL_INVALID_OPERATION);
  for (const Setting &argument : optionalList(change.argumentCount, change.arguments))
    setArgument(state.arguments, argument.key, argument.size, argument.value);
  for (const Setting &argument : optionalList(change.sharedArgumentCount, change.sharedArguments))
    setSharedArgument(state.arguments, argument.key, argument.value);
  for (const Setting &info : optionalList(change.infoCount, change.infos))
    setExecutionInfo(state.arguments, info.key, info.size, info.value);
  range = readRange(range.dimensions, change.offset ? change.offset : range.offset.data(),
                    change.global ? change.global : range.global.data(),
                    change.local || !range.local ? change.local : range.local->data());
}

} // namespace

uint32_t recordLaunch(CommandBuffer &buffer, const cl_properties *properties, cl_kernel kernel,
                      const NDRange &range, _cl_mutable_command_khr **handle) {
  const Ref launch = make<MutableLaunch>(buffer, kernelFor(buffer.queue(), kernel), range);
  launch->updatableFields = kAllUpdatableFields;
  bool needsLocalSize = buffer.options().needsLocalSizes;
  launch->properties = readProperties(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
    if (name == kUpdatableFieldsProperty) {
      require((value & ~kAllUpdatableFields) == 0, CL_INVALID_VALUE);
      launch->updatableFields = value;
    } else {
      require(name == kAssertsProperty && (value & ~kAssertsNoMoreGroups) == 0, CL_INVALID_VALUE);
      needsLocalSize |= value != 0;
    }
  });
  require(range.local || !needsLocalSize, CL_INVALID_VALUE);
  const uint32_t position = buffer.record(describe(*launch, launch->state), launch);
  if (handle)
    *handle = launch->handle();
  return position;
}

cl_int updateMutableCommands(_cl_command_buffer_khr *handle, cl_uint count, const cl_uint *types,
                             const void **configurations) {
  return guarded([&] {
    CommandBuffer &buffer = unwrap<CommandBuffer>(handle);
    require(buffer.options().isMutable && buffer.state() != CommandBuffer::State::Recording,
            CL_INVALID_OPERATION);
    require(std::ranges::count(optionalList(count, types), 0) == count, CL_INVALID_VALUE);
    std::vector<CommandBuffer::Update> updates;
    std::map<const MutableLaunch *, size_t> places;
    for (const void *configuration : optionalList(count, configurations)) {
      require(configuration != nullptr, CL_INVALID_VALUE);
      const auto &change = *static_cast<const Configuration *>(configuration);
      MutableLaunch &launch = unwrap<MutableLaunch>(change.command);
      require(&launch.owner == &buffer, kInvalidMutableCommand);
      const auto [place, isNew] = places.try_emplace(&launch, updates.size());
      if (isNew)
        updates.push_back({&launch, buffer.stateOf(launch), nullptr});
      reconfigure(launch, change, updates[place->second].state);
    }
    for (CommandBuffer::Update &update : updates)
      update.command = describe(*update.launch, update.state);
    buffer.apply(updates);
  });
}

cl_int getMutableCommandInfo(_cl_mutable_command_khr *handle, cl_uint name, size_t capacity,
                             void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const MutableLaunch &launch = unwrap<MutableLaunch>(handle);
    const NDRange range = launch.owner.stateOf(launch).range;
    const auto sizes = [&](const Extent &all) {
      reply.list(std::span(all).first(range.dimensions));
    };
    switch (name) {
    case QueueQuery:
      return reply.value<cl_command_queue>(&launch.owner.queue());
    case BufferQuery:
      return reply.value<_cl_command_buffer_khr *>(&launch.owner);
    case TypeQuery:
      return reply.value<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case PropertiesQuery:
      return reply.list(launch.properties);
    case KernelQuery:
      return reply.value<cl_kernel>(launch.kernel.get());
    case DimensionsQuery:
      return reply.value<cl_uint>(range.dimensions);
    case OffsetQuery:
      return sizes(range.offset);
    case GlobalSizeQuery:
      return sizes(range.global);
    case LocalSizeQuery:
      return sizes(range.local.value_or(Extent{}));
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

} // namespace lanewise
