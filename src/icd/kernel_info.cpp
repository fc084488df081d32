#include "abi/cl_lanewise.h"
#include "icd/common/entry.h"
#include "icd/common/info_reply.h"
#include "runtime/kernel.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>

using namespace lanewise;

namespace {

struct KernelOnDevice {
  const KernelManifest &manifest;
  KernelLimits limits;
};

/// The host may leave the device out if the kernel has only one.
KernelOnDevice onDevice(const Kernel &kernel, cl_device_id handle) {
  const std::vector<Ref<Device>> &devices = kernel.program().devices();
  const Device &device = !handle && devices.size() == 1 ? *devices[0] : unwrap<Device>(handle);
  const Kernel::Instance *instance = kernel.on(device);
  require(instance != nullptr, CL_INVALID_DEVICE);
  return {*instance->manifest, device.backend().limitsOf(*instance->manifest)};
}

std::string attributeText(const Kernel &kernel) {
  const auto &source = kernel.program().source();
  if (!source || source->language != Language::OpenClC)
    return "";
  std::string text;
  const auto add = [&text](const char *name, const std::string &operands) {
    text.append(text.empty() ? "" : " ").append(name).append("(" + operands + ")");
  };
  const auto spell = [](const GroupSize &size) {
    return std::to_string(size[0]) + "," + std::to_string(size[1]) + "," + std::to_string(size[2]);
  };
  const KernelAttributes &attributes = kernel.manifest().attributes;
  if (attributes.requiredGroupSize)
    add("reqd_work_group_size", spell(*attributes.requiredGroupSize));
  if (attributes.groupSizeHint)
    add("work_group_size_hint", spell(*attributes.groupSizeHint));
  if (!attributes.vectorTypeHint.empty())
    add("vec_type_hint", attributes.vectorTypeHint);
  if (attributes.requiredSubGroupSize)
    add("intel_reqd_sub_group_size", std::to_string(*attributes.requiredSubGroupSize));
  return text;
}

cl_kernel_arg_address_qualifier addressQualifier(AddressSpace space) {
  switch (space) {
  case AddressSpace::Global:
    return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case AddressSpace::Constant:
    return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case AddressSpace::Local:
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default:
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(AccessQualifier access) {
  switch (access) {
  case AccessQualifier::ReadOnly:
    return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  case AccessQualifier::WriteOnly:
    return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  case AccessQualifier::ReadWrite:
    return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  default:
    return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

uint64_t readGroupItems(size_t size, const void *value) {
  require(value && size != 0 && size % sizeof(size_t) == 0 && size <= sizeof(Extent),
          CL_INVALID_VALUE);
  Extent local{1, 1, 1};
  std::memcpy(local.data(), value, size);
  return volume(local);
}

/// As many sizes as the host has room for; zeros if no group has that many sub-groups.
void writeLocalSize(const KernelOnDevice &kernel, size_t subGroups, const InfoReply &reply) {
  const size_t dimensions = reply.capacity() == 0 ? 3 : reply.capacity() / sizeof(size_t);
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_VALUE);
  const uint64_t lanes = kernel.limits.subGroupItems;
  Extent local{saturatingMultiply(subGroups, lanes), 1, 1};
  if (const auto &required = kernel.manifest.attributes.requiredGroupSize)
    std::ranges::copy(*required, local.begin());
  if (subGroups == 0 || divideUp(volume(local), lanes) != subGroups ||
      volume(local) > kernel.limits.groupItems)
    local = {};
  reply.list(std::span(local).first(dimensions));
}

} // namespace

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void *out,
                       size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Kernel &kernel = unwrap<Kernel>(handle);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
      return reply.text(kernel.manifest().name);
    case CL_KERNEL_NUM_ARGS:
      return reply.value<cl_uint>(kernel.manifest().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return reply.value<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT:
      return reply.value<cl_context>(&kernel.program().context());
    case CL_KERNEL_PROGRAM:
      return reply.value<cl_program>(&kernel.program());
    case CL_KERNEL_ATTRIBUTES:
      return reply.text(attributeText(kernel));
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                          void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const KernelManifest &kernel = unwrap<Kernel>(handle).manifest();
    require(index < kernel.arguments.size(), CL_INVALID_ARG_INDEX);
    const Argument &argument = kernel.arguments[index];
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return reply.value<cl_kernel_arg_address_qualifier>(addressQualifier(argument.addressSpace));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return reply.value<cl_kernel_arg_access_qualifier>(accessQualifier(argument.access));
    case CL_KERNEL_ARG_TYPE_NAME:
      return reply.text(argument.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return reply.value<cl_kernel_arg_type_qualifier>(
          (argument.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
          (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
          (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
          (argument.kind == ArgumentKind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0));
    case CL_KERNEL_ARG_NAME:
      return reply.text(argument.name);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                                cl_kernel_work_group_info name, size_t capacity, void *out,
                                size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Kernel &kernel = unwrap<Kernel>(handle);
    const auto [manifest, limits] = onDevice(kernel, deviceHandle);
    const GroupSize required = manifest.attributes.requiredGroupSize.value_or(GroupSize{});
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return reply.value<size_t>(limits.groupItems);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return reply.list(Extent{required[0], required[1], required[2]});
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return reply.value<cl_ulong>(
          saturatingAdd(manifest.localBytes, kernel.arguments().localBytes()));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.value<size_t>(limits.subGroupItems);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return reply.value<cl_ulong>(manifest.privateBytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
      return reply.value<cl_ulong>(0);
    case CL_KERNEL_MAX_CONCURRENT_GROUPS_LANEWISE:
      return reply.value<size_t>(limits.concurrentGroups);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t inputSize, const void *input, size_t capacity, void *out,
                               size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const KernelOnDevice kernel = onDevice(unwrap<Kernel>(handle), device);
    const uint64_t lanes = kernel.limits.subGroupItems;
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      return reply.value<size_t>(std::min(lanes, readGroupItems(inputSize, input)));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return reply.value<size_t>(divideUp(readGroupItems(inputSize, input), lanes));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      require(input && inputSize == sizeof(size_t), CL_INVALID_VALUE);
      return writeLocalSize(kernel, *static_cast<const size_t *>(input), reply);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return reply.value<size_t>(divideUp(kernel.limits.groupItems, lanes));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return reply.value<size_t>(kernel.manifest.attributes.requiredSubGroupSize.value_or(0));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return reply.value<size_t>(0);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}
