// The extensions and OpenCL C features that the compiler accepts and the device reports.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise {

struct Extension {
  std::string_view name;
  /// Adds to OpenCL C, so kernels see a macro of this name.
  bool extendsLanguage = true;
  /// Present only in a build that reads SPIR-V.
  bool needsSpirV = false;
  std::array<uint32_t, 3> version{1, 0, 0};
};

inline constexpr auto kExtensions = std::to_array<Extension>({
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_fp16"},
    {"cl_khr_fp64"},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_expect_assume"},
    {"cl_khr_extended_bit_ops"},
    {.name = "cl_khr_integer_dot_product", .version = {2, 0, 0}},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_clustered_reduce"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_arithmetic"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_rotate"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
    {"cl_khr_work_group_uniform_arithmetic"},
    {"cl_khr_depth_images"},
    {"cl_khr_srgb_image_writes"},
    {"cl_khr_kernel_clock"},
    {"cl_ext_float_atomics"},
    {"cl_intel_required_subgroup_size"},
    {"cl_intel_subgroups"},
    {"cl_intel_subgroups_char"},
    {"cl_intel_subgroups_short"},
    {"cl_intel_subgroups_long"},
    {"cl_intel_subgroup_local_block_io"},
    {"cl_lanewise_grid"},
    {"cl_khr_image2d_from_buffer"},
    {.name = "cl_khr_command_buffer", .extendsLanguage = false, .version = {0, 9, 8}},
    {.name = "cl_khr_command_buffer_mutable_dispatch",
     .extendsLanguage = false,
     .version = {0, 9, 5}},
    {.name = "cl_khr_create_command_queue", .extendsLanguage = false},
    {.name = "cl_khr_device_uuid", .extendsLanguage = false},
    {.name = "cl_khr_extended_versioning", .extendsLanguage = false},
    {.name = "cl_khr_icd", .extendsLanguage = false},
    {.name = "cl_khr_suggested_local_work_size", .extendsLanguage = false},
    {.name = "cl_ext_buffer_device_address", .extendsLanguage = false, .version = {1, 0, 2}},
    {.name = "cl_ext_cxx_for_opencl", .extendsLanguage = false},
    {.name = "cl_intel_unified_shared_memory", .extendsLanguage = false, .version = {1, 1, 0}},
    {.name = "cl_intel_spirv_subgroups", .extendsLanguage = false, .needsSpirV = true},
    {.name = "cl_khr_spirv_queries", .extendsLanguage = false, .needsSpirV = true},
    {.name = "cl_khr_il_program", .extendsLanguage = false, .needsSpirV = true},
    {.name = "cl_khr_spirv_linkonce_odr", .extendsLanguage = false, .needsSpirV = true},
    {.name = "cl_khr_spirv_no_integer_wrap_decoration",
     .extendsLanguage = false,
     .needsSpirV = true},
});

/// The optional features of OpenCL C 3.0.
inline constexpr auto kLanguageFeatures = std::to_array<std::string_view>({
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_kernel_clock_scope_device",
    "__opencl_c_kernel_clock_scope_sub_group",
    "__opencl_c_kernel_clock_scope_work_group",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
});

/// What a kernel may require on the CPU, whatever its vectors' width.
inline constexpr auto kSubGroupSizes = std::to_array<uint32_t>({4, 8, 16, 32, 64});

/// The device reads SPIR-V if and only if this file lies beside the compiler program.
inline constexpr const char *kSpirVReaderFile = "lanewise-spirv-reader.so";
/// SPIR-V 1.0 to 1.this are read.
inline constexpr uint32_t kMaxSpirVMinorVersion = 6;

} // namespace lanewise
