// The name under which each field and enumerator is saved. Saved programs hold these names, so add
// to them but never change one. A field that a document lacks keeps its default.
#pragma once

#include "abi/program_image.h"

#include <array>

namespace lanewise::schema {

// Enumerators, in order of value.

constexpr auto names(Rounding) { return std::array{"nearest", "up", "down", "zero"}; }
constexpr auto names(Denormals) {
  return std::array{"flush", "flush_results", "flush_operands", "keep"};
}
constexpr auto names(AddressSpace) {
  return std::array{"private", "global", "constant", "local", "generic"};
}
constexpr auto names(ArgumentKind) {
  return std::array{"value", "struct",  "pointer", "local_pointer",
                    "image", "sampler", "pipe",    "queue"};
}
constexpr auto names(ImageShape) {
  return std::array{"none", "1d", "1d_buffer", "1d_array", "2d", "2d_array", "3d"};
}
constexpr auto names(AccessQualifier) {
  return std::array{"none", "read_only", "write_only", "read_write"};
}
constexpr auto names(TexelType) {
  return std::array{"none", "float", "signed", "unsigned", "several"};
}
constexpr auto names(ImplicitValue) {
  return std::array{"local_id",
                    "group_id",
                    "global_id",
                    "local_size",
                    "enqueued_local_size",
                    "global_size",
                    "global_offset",
                    "group_count",
                    "stage_in_origin",
                    "stage_in_size",
                    "first_group",
                    "work_dimensions",
                    "sub_group_width",
                    "sync_buffer",
                    "printf_buffer",
                    "program_variables",
                    "check_state",
                    "runtime_calls",
                    "argument_block",
                    "dispatch_packet",
                    "queue",
                    "dispatch_id",
                    "scratch_descriptor",
                    "flat_scratch",
                    "private_base",
                    "local_base"};
}
constexpr auto names(ImplicitPart) { return std::array{"whole", "full_groups", "remainder"}; }
constexpr auto names(BinaryKind) { return std::array{"object", "library", "executable"}; }

// The manifest.

void fields(auto &visit, PrecisionMode &mode) {
  visit("rounding", mode.rounding);
  visit("denormals", mode.denormals);
}

void fields(auto &visit, FloatMode &mode) {
  visit("f32", mode.f32);
  visit("f64", mode.f64);
}

void fields(auto &visit, Argument &argument) {
  visit("name", argument.name);
  visit("type_name", argument.typeName);
  visit("base_type_name", argument.baseTypeName);
  visit("kind", argument.kind);
  visit("address_space", argument.addressSpace);
  visit("image_shape", argument.imageShape);
  visit("access", argument.access);
  visit("is_const", argument.isConst);
  visit("is_restrict", argument.isRestrict);
  visit("is_volatile", argument.isVolatile);
  visit("offset", argument.offset);
  visit("size", argument.size);
  visit("alignment", argument.alignment);
  visit("resource_id", argument.resourceId);
  visit("is_read", argument.isRead);
  visit("is_written", argument.isWritten);
  visit("texel_type", argument.texelType);
}

void fields(auto &visit, ImplicitArgument &argument) {
  visit("value", argument.value);
  visit("offset", argument.offset);
  visit("register", argument.registerName);
  visit("element_bytes", argument.elementBytes);
  visit("part", argument.part);
}

void fields(auto &visit, RegisterValue &setting) {
  visit("address", setting.address);
  visit("value", setting.value);
}

void fields(auto &visit, GpuUsage &usage) {
  visit("max_group_items", usage.maxGroupItems);
  visit("wave_width", usage.waveWidth);
  visit("scalar_registers", usage.scalarRegisters);
  visit("vector_registers", usage.vectorRegisters);
  visit("occupancy", usage.occupancy);
  visit("code_bytes", usage.codeBytes);
  visit("program_registers", usage.programRegisters);
}

void fields(auto &visit, KernelAttributes &attributes) {
  visit("reqd_work_group_size", attributes.requiredGroupSize);
  visit("work_group_size_hint", attributes.groupSizeHint);
  visit("vec_type_hint", attributes.vectorTypeHint);
  visit("reqd_sub_group_size", attributes.requiredSubGroupSize);
}

void fields(auto &visit, KernelManifest &kernel) {
  visit("name", kernel.name);
  visit("id", kernel.id);
  visit("is_kernel", kernel.isKernel);
  visit("attributes", kernel.attributes);
  visit("float_mode", kernel.floatMode);
  visit("arguments", kernel.arguments);
  visit("implicit_arguments", kernel.implicitArguments);
  visit("argument_block_bytes", kernel.argumentBlockBytes);
  visit("local_bytes", kernel.localBytes);
  visit("private_bytes", kernel.privateBytes);
  visit("constant_bytes", kernel.constantBytes);
  visit("requires_uniform_groups", kernel.requiresUniformGroups);
  visit("observes_groups", kernel.observesGroups);
  visit("uses_sub_groups", kernel.usesSubGroups);
  visit("expects_lock_step", kernel.expectsLockStep);
  visit("uses_grid_barrier", kernel.usesGridBarrier);
  visit("uses_device_queue", kernel.usesDeviceQueue);
  visit("uses_default_resource", kernel.usesDefaultResource);
  visit("writes_memory", kernel.writesMemory);
  visit("writes_images", kernel.writesImages);
  visit("gpu", kernel.gpu);
}

void fields(auto &visit, PrintfFormat &format) {
  visit("id", format.id);
  visit("text", format.text);
  visit("argument_sizes", format.argumentSizes);
}

void fields(auto &visit, HostVariable &variable) {
  visit("name", variable.name);
  visit("offset", variable.offset);
  visit("bytes", variable.bytes);
}

void fields(auto &visit, ProgramManifest &manifest) {
  visit("target", manifest.target);
  visit("kernels", manifest.kernels);
  visit("printf_formats", manifest.printfFormats);
  visit("variable_bytes", manifest.variableBytes);
  visit("variable_alignment", manifest.variableAlignment);
  visit("host_variables", manifest.hostVariables);
}

void fields(auto &visit, ProgramImage &program) {
  visit("kind", program.kind);
  visit("bitcode", program.bitcode);
  visit("manifest", program.manifest);
}

} // namespace lanewise::schema
