// cl_khr_spirv_queries.

#include "abi/spirv_module.h"
#include "icd/extensions/extensions.h"

namespace lanewise {
namespace {

constexpr cl_device_info kInstructionSetsQuery = 0x12B9;
constexpr cl_device_info kExtensionsQuery = 0x12BA;
constexpr cl_device_info kCapabilitiesQuery = 0x12BB;

template <class Item> struct Offer {
  Item item;
  /// Its counterpart in OpenCL C, if a device may lack that.
  std::string_view feature{};
};

constexpr auto kInstructionSets = std::to_array<Offer<const char *>>({{"OpenCL.std"}});

constexpr auto kSpirVExtensions = std::to_array<Offer<const char *>>({
    {"SPV_EXT_shader_atomic_float_add"},
    {"SPV_EXT_shader_atomic_float_min_max"},
    {"SPV_INTEL_subgroups", "cl_intel_subgroups"},
    {"SPV_KHR_bit_instructions"},
    {"SPV_KHR_expect_assume"},
    {"SPV_KHR_integer_dot_product"},
    {"SPV_KHR_linkonce_odr"},
    {"SPV_KHR_no_integer_wrap_decoration"},
    {"SPV_KHR_shader_clock", "cl_khr_kernel_clock"},
    {"SPV_KHR_subgroup_rotate"},
    {"SPV_KHR_uniform_group_instructions", "cl_khr_work_group_uniform_arithmetic"},
});

constexpr auto kCapabilities = std::to_array<Offer<cl_uint>>({
    {spv::CapabilityAddresses},
    {spv::CapabilityLinkage},
    {spv::CapabilityKernel},
    {spv::CapabilityVector16},
    {spv::CapabilityFloat16Buffer},
    {spv::CapabilityFloat16},
    {spv::CapabilityFloat64},
    {spv::CapabilityInt64},
    {spv::CapabilityInt64Atomics},
    {spv::CapabilityImageBasic},
    {spv::CapabilityImageReadWrite},
    {spv::CapabilityPipes, "__opencl_c_pipes"},
    {spv::CapabilityGroups},
    {spv::CapabilityDeviceEnqueue, "__opencl_c_device_enqueue"},
    {spv::CapabilityLiteralSampler},
    {spv::CapabilityInt16},
    {spv::CapabilityGenericPointer},
    {spv::CapabilityInt8},
    {spv::CapabilitySampled1D},
    {spv::CapabilityImage1D},
    {spv::CapabilitySampledBuffer},
    {spv::CapabilityImageBuffer},
    {spv::CapabilitySubgroupDispatch},
    {spv::CapabilityGroupNonUniform},
    {spv::CapabilityGroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote"},
    {spv::CapabilityGroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic"},
    {spv::CapabilityGroupNonUniformBallot, "cl_khr_subgroup_ballot"},
    {spv::CapabilityGroupNonUniformShuffle},
    {spv::CapabilityGroupNonUniformShuffleRelative},
    {spv::CapabilityGroupNonUniformClustered, "cl_khr_subgroup_clustered_reduce"},
    {spv::CapabilityUniformDecoration},
    {spv::CapabilityShaderClockKHR, "cl_khr_kernel_clock"},
    {spv::CapabilitySubgroupShuffleINTEL, "cl_intel_subgroups"},
    {spv::CapabilitySubgroupBufferBlockIOINTEL, "cl_intel_subgroups"},
    {spv::CapabilitySubgroupImageBlockIOINTEL, "cl_intel_subgroups"},
    {spv::CapabilityAtomicFloat32MinMaxEXT},
    {spv::CapabilityAtomicFloat64MinMaxEXT},
    {spv::CapabilityExpectAssumeKHR},
    {spv::CapabilityDotProductInput4x8Bit},
    {spv::CapabilityDotProductInput4x8BitPacked},
    {spv::CapabilityDotProduct},
    {spv::CapabilityBitInstructions},
    {spv::CapabilityGroupNonUniformRotateKHR},
    {spv::CapabilityAtomicFloat32AddEXT},
    {spv::CapabilityAtomicFloat64AddEXT},
    {spv::CapabilityGroupUniformArithmeticKHR, "cl_khr_work_group_uniform_arithmetic"},
});

template <class Item, size_t Count>
void list(const std::array<Offer<Item>, Count> &offers, const Device &device,
          const InfoReply &reply) {
  std::vector<Item> items;
  for (const auto &[item, feature] : offers)
    if (readsSpirV() && !device.capabilities().target->lacks(feature))
      items.push_back(item);
  reply.list(items);
}

} // namespace

bool describeSpirV(const Device &device, cl_device_info name, const InfoReply &reply) {
  if (name == kInstructionSetsQuery)
    list(kInstructionSets, device, reply);
  else if (name == kExtensionsQuery)
    list(kSpirVExtensions, device, reply);
  else if (name == kCapabilitiesQuery)
    list(kCapabilities, device, reply);
  else
    return false;
  return true;
}

} // namespace lanewise
