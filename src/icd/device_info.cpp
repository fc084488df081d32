// clGetDeviceInfo, by subject. Each function passes on the queries that are not its own.

#include "abi/digest.h"
#include "abi/features.h"
#include "icd/common/entry.h"
#include "icd/common/extensions.h"
#include "icd/common/info_reply.h"
#include "icd/device.h"
#include "icd/extensions/extensions.h"
#include "runtime/host/pipe.h"
#include "runtime/queue.h"
#include "runtime/support/files.h"

#include <algorithm>

using namespace lanewise;

namespace {

// These are newer than the oldest headers that we build with.
constexpr cl_device_info kSingleAtomicsQuery = 0x4231;
constexpr cl_device_info kDoubleAtomicsQuery = 0x4232;
constexpr cl_device_info kHalfAtomicsQuery = 0x4233;
/// Add, minimum and maximum, in global and in local memory.
constexpr cl_bitfield kFloatAtomics = 0x60006;

constexpr cl_device_info kClockQuery = 0x1076;
constexpr cl_bitfield kAllClockScopes = 7;

/// Past those of PCI, and far past those that Khronos has handed out.
constexpr cl_uint kVendorId = 0x4c570000;
constexpr size_t kMaxArgumentBytes = 4096;
constexpr cl_uint kMaxArgumentsOfAKind = 128;
constexpr size_t kMaxVariableBytes = 64 << 20;
constexpr cl_ulong kMaxConstantBytes = 64 << 20;

constexpr cl_device_fp_config kIeeeArithmetic = CL_FP_DENORM | CL_FP_INF_NAN |
                                                CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                                                CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr cl_device_atomic_capabilities kAllAtomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

std::array<cl_uchar, CL_UUID_SIZE_KHR> uuidOf(const std::string &identity) {
  const std::string digits = contentDigest(asBytes(identity));
  std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{};
  for (size_t index = 0; index < uuid.size(); ++index)
    uuid[index] = std::stoi(digits.substr(2 * index, 2), nullptr, 16);
  return uuid;
}

void describeAbsences(const Device &device, cl_device_info name, const InfoReply &reply) {
  switch (name) {
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
  case CL_DEVICE_LUID_VALID_KHR:
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    return reply.flag(false);
  case CL_DEVICE_NODE_MASK_KHR:
    return reply.value<cl_uint>(0);
  case kHalfAtomicsQuery:
    return reply.value<cl_bitfield>(0);
  case CL_DEVICE_BUILT_IN_KERNELS:
    return reply.text("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    return reply.list(std::span<cl_name_version>());
  case CL_DEVICE_LUID_KHR:
    return reply.list(std::array<cl_uchar, CL_LUID_SIZE_KHR>());
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    return reply.value<cl_device_integer_dot_product_acceleration_properties_khr>({});
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
    return reply.text("v0000-01-01-00");
  default:
    require(describeCommandBuffers(name, reply) || describeSpirV(device, name, reply),
            CL_INVALID_VALUE);
  }
}

void describePipesAndBlocks(const Device &device, cl_device_info name, const InfoReply &reply) {
  const bool has = hasPipesAndBlocks(*device.capabilities().target);
  switch (name) {
  case CL_DEVICE_PIPE_SUPPORT:
    return reply.flag(has);
  case CL_DEVICE_MAX_PIPE_ARGS:
    return reply.value<cl_uint>(has ? kMaxArgumentsOfAKind : 0);
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    return reply.value<cl_uint>(has ? kMaxPacketBytes : 0);
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    return reply.value<cl_uint>(has ? kPreferredDeviceQueueBytes : 0);
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    return reply.value<cl_uint>(has ? kMaxDeviceQueueBytes : 0);
  // Only memory limits these, but hosts size their arrays by them.
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    return reply.value<cl_uint>(has ? 16 : 0);
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    return reply.value<cl_uint>(has ? 1 << 16 : 0);
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    return reply.value<cl_command_queue_properties>(has ? Queue::kSupportedProperties : 0);
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    return reply.value<cl_bitfield>(
        has ? CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT : 0);
  default:
    return describeAbsences(device, name, reply);
  }
}

void describeImages(const Device &device, cl_device_info name, const InfoReply &reply) {
  switch (name) {
  case CL_DEVICE_IMAGE_SUPPORT:
    return reply.flag(true);
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_SAMPLERS:
    return reply.value<cl_uint>(kMaxArgumentsOfAKind);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    return reply.value<size_t>(kMaxImage2DSide);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    return reply.value<size_t>(kMaxImage3DSide);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    return reply.value<size_t>(kMaxImageBufferPixels);
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    return reply.value<size_t>(kMaxImageLayers);
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    return reply.value<cl_uint>(1);
  default:
    return describePipesAndBlocks(device, name, reply);
  }
}

void describeMemory(const Device &device, cl_device_info name, const InfoReply &reply) {
  const Capabilities &capabilities = device.capabilities();
  switch (name) {
  case CL_DEVICE_ADDRESS_BITS:
    return reply.value<cl_uint>(64);
  case CL_DEVICE_ENDIAN_LITTLE:
    return reply.flag(true);
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return reply.flag(!device.backend().separateMemory());
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return reply.value<cl_ulong>(capabilities.memoryBytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    return reply.value<cl_ulong>(capabilities.maxAllocationBytes);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    return reply.value<cl_uint>(8 * kMemoryAlignment);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    return reply.value<cl_uint>(kMemoryAlignment);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    return reply.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
    return reply.value<cl_uint>(64);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    return reply.value<cl_ulong>(device.backend().identity().cacheBytes);
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    return reply.value<cl_ulong>(std::min(kMaxConstantBytes, capabilities.maxAllocationBytes));
  case CL_DEVICE_MAX_CONSTANT_ARGS:
    return reply.value<cl_uint>(kMaxArgumentsOfAKind);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
    return reply.value<size_t>(kMaxVariableBytes);
  case CL_DEVICE_LOCAL_MEM_TYPE:
    return reply.value<cl_device_local_mem_type>(
        capabilities.type == CL_DEVICE_TYPE_CPU ? CL_GLOBAL : CL_LOCAL);
  case CL_DEVICE_LOCAL_MEM_SIZE:
    return reply.value<cl_ulong>(capabilities.localBytes);
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    return reply.value<size_t>(kMaxArgumentBytes);
  case CL_DEVICE_PRINTF_BUFFER_SIZE:
    // The CPU buffers nothing, so there any size would be true.
    return reply.value<size_t>(16 << 20);
  case CL_DEVICE_SVM_CAPABILITIES:
    return reply.value<cl_device_svm_capabilities>(capabilities.sharedMemory);
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    return reply.value<cl_uint>(0);
  default:
    if (!describeUnifiedMemory(device, name, reply))
      describeImages(device, name, reply);
  }
}

void describeLanguage(const Device &device, cl_device_info name, const InfoReply &reply) {
  const TargetInfo &target = *device.capabilities().target;
  const cl_device_atomic_capabilities atomics =
      kAllAtomics &
      ~(target.lacks("__opencl_c_atomic_scope_all_devices") ? CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES
                                                            : 0);
  switch (name) {
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    return reply.flag(true);
  case CL_DEVICE_OPENCL_C_VERSION:
    // The highest version of which nothing is missing.
    return reply.text(hasPipesAndBlocks(target) ? "OpenCL C 2.0 Lanewise"
                                                : "OpenCL C 1.2 Lanewise");
  case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
    return reply.value<cl_version>(hasPipesAndBlocks(target) ? CL_MAKE_VERSION(2, 0, 0)
                                                             : CL_MAKE_VERSION(1, 2, 0));
  case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
    return reply.value<cl_version>(CL_MAKE_VERSION(1, 0, 0));
  case kClockQuery:
    return reply.value<cl_bitfield>(target.lacks("cl_khr_kernel_clock") ? 0 : kAllClockScopes);
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    return reply.list(languageVersionList(target));
  case CL_DEVICE_OPENCL_C_FEATURES:
    return reply.list(languageFeatureList(target));
  case CL_DEVICE_EXTENSIONS:
    return reply.text(extensionText(target));
  case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    return reply.list(extensionList(target));
  case CL_DEVICE_IL_VERSION:
    return reply.text(intermediateLanguageText());
  case CL_DEVICE_ILS_WITH_VERSION:
    return reply.list(intermediateLanguageList());
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return reply.value<cl_device_fp_config>(kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  case CL_DEVICE_DOUBLE_FP_CONFIG:
    return reply.value<cl_device_fp_config>(kIeeeArithmetic);
  case CL_DEVICE_HALF_FP_CONFIG:
    return reply.value<cl_device_fp_config>(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    return reply.value<cl_device_atomic_capabilities>(atomics);
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return reply.value<cl_device_atomic_capabilities>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
  case kSingleAtomicsQuery:
  case kDoubleAtomicsQuery:
    return reply.value<cl_bitfield>(kFloatAtomics);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    return reply.value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
  // Work-items fill the vectors, so applications should write scalar source.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    return reply.value<cl_uint>(1);
  default:
    return describeMemory(device, name, reply);
  }
}

std::vector<cl_device_partition_property> partitionKinds(const Device &device) {
  if (!isPartitionable(device))
    return {0};
  std::vector<cl_device_partition_property> kinds{CL_DEVICE_PARTITION_EQUALLY,
                                                  CL_DEVICE_PARTITION_BY_COUNTS};
  if (affinityDomainsOf(device) != 0)
    kinds.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  return kinds;
}

void describeExecution(const Device &device, cl_device_info name, const InfoReply &reply) {
  const uint32_t units = device.capabilities().computeUnits;
  const size_t groupItems = device.capabilities().maxGroupItems;
  switch (name) {
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return reply.value<cl_uint>(units);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY:
    return reply.value<cl_uint>(device.backend().megahertz());
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
    return reply.value<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    return reply.value<size_t>(groupItems);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return reply.list(
        std::array<size_t, 3>{groupItems, groupItems, device.capabilities().maxGroupDepth});
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return reply.value<size_t>(device.backend().limitsOf({}).subGroupItems);
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return reply.value<cl_uint>(
        groupItems / std::min(kSubGroupSizes[0], device.backend().limitsOf({}).subGroupItems));
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
    return reply.list(std::vector<size_t>(kSubGroupSizes.begin(), kSubGroupSizes.end()));
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return reply.value<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return reply.value<cl_command_queue_properties>(Queue::kSupportedProperties);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
    return reply.value<size_t>(1);
  case CL_DEVICE_PARENT_DEVICE:
    return reply.value<cl_device_id>(device.parent());
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    return reply.value<cl_uint>(isPartitionable(device) ? units : 0);
  case CL_DEVICE_PARTITION_PROPERTIES:
    return reply.list(partitionKinds(device));
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    return reply.value<cl_device_affinity_domain>(affinityDomainsOf(device));
  case CL_DEVICE_PARTITION_TYPE:
    return reply.list(device.partition());
  default:
    return describeLanguage(device, name, reply);
  }
}

void describeIdentity(const Device &device, cl_device_info name, const InfoReply &reply) {
  switch (name) {
  case CL_DEVICE_TYPE:
    return reply.value<cl_device_type>(device.capabilities().type);
  case CL_DEVICE_NAME:
    return reply.text(device.backend().identity().name);
  case CL_DEVICE_VENDOR:
    return reply.text(kVendor);
  case CL_DEVICE_VENDOR_ID:
    return reply.value<cl_uint>(kVendorId);
  case CL_DEVICE_PLATFORM:
    return reply.value<cl_platform_id>(&Platform::instance());
  case CL_DEVICE_PROFILE:
    return reply.text(kProfile);
  case CL_DEVICE_VERSION:
    return reply.text(kVersionText);
  case CL_DEVICE_NUMERIC_VERSION:
    return reply.value<cl_version>(kOpenClVersion);
  case CL_DRIVER_VERSION:
    return reply.text(LANEWISE_VERSION);
  case CL_DEVICE_UUID_KHR:
    return reply.list(uuidOf(device.backend().identity().name));
  case CL_DRIVER_UUID_KHR:
    return reply.list(uuidOf(kVersionText));
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    return reply.flag(true);
  case CL_DEVICE_REFERENCE_COUNT:
    return reply.value<cl_uint>(device.parent() ? device.referenceCount() : 1);
  default:
    return describeExecution(device, name, reply);
  }
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *out,
                       size_t *size) {
  return guarded([&] { describeIdentity(unwrap<Device>(device), name, {capacity, out, size}); });
}
