// cl_khr_spirv_queries.

#include "abi/spirv_module.h"
#include "icd/extensions/extensions.h"

namespace lanewise {
namespace {

constexpr cl_device_info kInstructionSetsQuery = 0x12B9;
constexpr cl_device_info kExtensionsQuery = 0x12BA;
constexpr cl_device_info kCapabilitiesQuery = 0x12BB;

constexpr std::array kInstructionSets{"OpenCL.std"};

constexpr std::array kSpirVExtensions{
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_subgroups",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_shader_clock",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions",
};

constexpr auto kCapabilities = std::to_array<cl_uint>({
    spv::CapabilityAddresses,
    spv::CapabilityLinkage,
    spv::CapabilityKernel,
    spv::CapabilityVector16,
    spv::CapabilityFloat16Buffer,
    spv::CapabilityFloat16,
    spv::CapabilityFloat64,
    spv::CapabilityInt64,
    spv::CapabilityInt64Atomics,
    spv::CapabilityImageBasic,
    spv::CapabilityImageReadWrite,
    spv::CapabilityPipes,
    spv::CapabilityGroups,
    spv::CapabilityDeviceEnqueue,
    spv::CapabilityLiteralSampler,
    spv::CapabilityInt16,
    spv::CapabilityGenericPointer,
    spv::CapabilityInt8,
    spv::CapabilitySampled1D,
    spv::CapabilityImage1D,
    spv::CapabilitySampledBuffer,
    spv::CapabilityImageBuffer,
    spv::CapabilitySubgroupDispatch,
    spv::CapabilityGroupNonUniform,
    spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroupNonUniformArithmetic,
    spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformShuffle,
    spv::CapabilityGroupNonUniformShuffleRelative,
    spv::CapabilityGroupNonUniformClustered,
    spv::CapabilityUniformDecoration,
    spv::CapabilityShaderClockKHR,
    spv::CapabilitySubgroupShuffleINTEL,
    spv::CapabilitySubgroupBufferBlockIOINTEL,
    spv::CapabilitySubgroupImageBlockIOINTEL,
    spv::CapabilityAtomicFloat32MinMaxEXT,
    spv::CapabilityAtomicFloat64MinMaxEXT,
    spv::CapabilityExpectAssumeKHR,
    spv::CapabilityDotProductInput4x8Bit,
    spv::CapabilityDotProductInput4x8BitPacked,
    spv::CapabilityDotProduct,
    spv::CapabilityBitInstructions,
    spv::CapabilityGroupNonUniformRotateKHR,
    spv::CapabilityAtomicFloat32AddEXT,
    spv::CapabilityAtomicFloat64AddEXT,
    spv::CapabilityGroupUniformArithmeticKHR,
});

void listIfRead(const auto &items, const InfoReply &reply) {
  reply.list(std::span(items).first(readsSpirV() ? items.size() : 0));
}

} // namespace

bool describeSpirV(cl_device_info name, const InfoReply &reply) {
  if (name == kInstructionSetsQuery)
    listIfRead(kInstructionSets, reply);
  else if (name == kExtensionsQuery)
    listIfRead(kSpirVExtensions, reply);
  else if (name == kCapabilitiesQuery)
    listIfRead(kCapabilities, reply);
  else
    return false;
  return true;
}

} // namespace lanewise
