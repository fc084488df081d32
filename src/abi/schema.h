// The name under which each field and enumerator is saved. Saved programs hold these names, so add
// to them but never change one. A field that a document lacks keeps its default.
#pragma once

#include "abi/tuning_record.h"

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
  return std::array{"value", "struct", "pointer", "local_pointer", "image", "sampler"};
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
  return std::array{
      "local_id",        "group_id",        "global_id",   "local_size",      "enqueued_local_size",
      "global_size",     "global_offset",   "group_count", "stage_in_origin", "stage_in_size",
      "work_dimensions", "sub_group_width", "sync_buffer", "printf_buffer",   "program_variables",
      "check_state",     "runtime_calls"};
}
constexpr auto names(ImplicitPart) { return std::array{"whole", "full_groups", "remainder"}; }
constexpr auto names(OutputForm) { return std::array{"bin", "asm", "llvm"}; }
constexpr auto names(Footprint) { return std::array{"small", "large", "huge"}; }
constexpr auto names(WorkSource) { return std::array{"item_count", "launch", "memory"}; }
constexpr auto names(Effort) { return std::array{"quick", "tuned"}; }
constexpr auto names(Remark::Kind) {
  return std::array{"uniform",          "vector",         "strided",      "guarded", "gather",
                    "divergent_branch", "divergent_loop", "lane_by_lane", "barrier", "vectorised",
                    "scalar",           "table",          "nearby",       "record"};
}
constexpr auto names(CheckLevel) { return std::array{"off", "accesses", "races"}; }
constexpr auto names(CheckSite::Kind) { return std::array{"read", "write", "atomic", "barrier"}; }
constexpr auto names(RangeOp) {
  return std::array{"constant",     "anything",    "argument", "bound",    "implicit", "as_signed",
                    "as_unsigned",  "add",         "subtract", "multiply", "divide",   "remainder",
                    "power_of_two", "shift_right", "and",      "or",       "xor",      "min",
                    "max",          "join",        "meet",     "at_most",  "at_least", "except",
                    "given",        "if_fits",     "loop"};
}
constexpr auto names(Language) { return std::array{"opencl_c", "spirv", "llvm_ir"}; }
constexpr auto names(BinaryKind) { return std::array{"object", "library", "executable"}; }
constexpr auto names(Outcome) { return std::array{"success", "invalid_options", "failure"}; }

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
  visit("uses_grid_barrier", kernel.usesGridBarrier);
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

void fields(auto &visit, ProgramManifest &manifest) {
  visit("target", manifest.target);
  visit("kernels", manifest.kernels);
  visit("printf_formats", manifest.printfFormats);
  visit("variable_bytes", manifest.variableBytes);
  visit("variable_alignment", manifest.variableAlignment);
}

void fields(auto &visit, ProgramImage &program) {
  visit("kind", program.kind);
  visit("bitcode", program.bitcode);
  visit("manifest", program.manifest);
}

// Messages.

void fields(auto &visit, KnownArgument &argument) {
  visit("index", argument.index);
  visit("bits", argument.bits);
}

void fields(auto &visit, Schedule &schedule) {
  visit("plan", schedule.plan);
  visit("flips_prefetches", schedule.flipsPrefetches);
  visit("caches_stores", schedule.cachesStores);
}

void fields(auto &visit, Rival &rival) {
  visit("schedule", rival.schedule);
  visit("promise", rival.promise);
}

void fields(auto &visit, VariantKey &key) {
  visit("lanes", key.lanes);
  visit("effort", key.effort);
  visit("local_size", key.localSize);
  visit("global_size", key.globalSize);
  visit("row_multiple", key.rowMultiple);
  visit("zero_offset", key.zeroOffset);
  visit("small_ids", key.smallIds);
  visit("small_buffers", key.smallBuffers);
  visit("disjoint_buffers", key.disjointBuffers);
  visit("known_arguments", key.knownArguments);
  visit("footprint", key.footprint);
  visit("schedule", key.schedule);
  visit("explain", key.explain);
  visit("check", key.check);
  visit("safe_accesses", key.safeAccesses);
}

void fields(auto &visit, TuningState &state) {
  visit("special", state.special);
  visit("tuned", state.tuned);
  visit("leader", state.leader);
  visit("untried", state.untried);
  visit("tried", state.tried);
  visit("challenger", state.challenger);
  visit("credit", state.credit);
  visit("build_time", state.buildTime);
  visit("longest_run", state.longestRun);
}

void fields(auto &visit, CheckSite &site) {
  visit("kind", site.kind);
  visit("file", site.file);
  visit("line", site.line);
}

void fields(auto &visit, CheckedVariable &variable) {
  visit("name", variable.name);
  visit("address_space", variable.addressSpace);
  visit("bytes", variable.bytes);
}

void fields(auto &visit, RangeStep &step) {
  visit("op", step.op);
  visit("a", step.a);
  visit("b", step.b);
  visit("immediate", step.immediate);
}

void fields(auto &visit, RangeProgram &program) {
  visit("steps", program.steps);
  visit("margins", program.margins);
}

void fields(auto &visit, CheckTable &table) {
  visit("sites", table.sites);
  visit("variables", table.variables);
  visit("ranges", table.ranges);
}

void fields(auto &visit, Remark &remark) {
  visit("kind", remark.kind);
  visit("file", remark.file);
  visit("line", remark.line);
  visit("is_store", remark.isStore);
  visit("amount", remark.amount);
  visit("detail", remark.detail);
}

void fields(auto &visit, VariantInfo &info) {
  visit("scratch_bytes", info.scratchBytes);
  visit("lane_dimension", info.laneDimension);
  visit("accepts_any_rows", info.acceptsAnyRows);
  visit("rivals", info.rivals);
  visit("groups_per_vector", info.groupsPerVector);
  visit("decisive_arguments", info.decisiveArguments);
  visit("may_wait", info.mayWait);
  visit("work_source", info.workSource);
  visit("work_arguments", info.workArguments);
  visit("compile_nanoseconds", info.compileNanoseconds);
  visit("remarks", info.remarks);
  visit("checks", info.checks);
}

void fields(auto &visit, Header &header) {
  visit("name", header.name);
  visit("text", header.text);
}

void fields(auto &visit, SpecialisationConstant &constant) {
  visit("id", constant.id);
  visit("value", constant.value);
}

void fields(auto &visit, SourceUnit &unit) {
  visit("language", unit.language);
  visit("name", unit.name);
  visit("content", unit.content);
  visit("options", unit.options);
  visit("working_directory", unit.workingDirectory);
  visit("headers", unit.headers);
  visit("constants", unit.constants);
}

void fields(auto &visit, CompileRequest &request) {
  visit("unit", request.unit);
  visit("output", request.output);
}

void fields(auto &visit, LinkRequest &request) {
  visit("bitcodes", request.bitcodes);
  visit("options", request.options);
}

void fields(auto &visit, VariantRequest &request) {
  visit("bitcode", request.bitcode);
  visit("kernel", request.kernel);
  visit("cpu", request.cpu);
  visit("key", request.key);
  visit("dump_directory", request.dumpDirectory);
}

void fields(auto &visit, AmdProgramBits &bits) {
  visit("priority", bits.priority);
  visit("privileged", bits.privileged);
  visit("debug_mode", bits.debugMode);
  visit("ieee_mode", bits.ieeeMode);
  visit("dx10_clamp", bits.dx10Clamp);
}

void fields(auto &visit, TargetRequest &request) {
  visit("unit", request.unit);
  visit("target", request.target);
  visit("form", request.form);
  visit("amd", request.amd);
  visit("cpu", request.cpu);
  visit("lanes", request.lanes);
}

void fields(auto &visit, InspectRequest &request) { visit("binary", request.binary); }

void fields(auto &visit, CpuRequest &request) { visit("name", request.name); }

void fields(auto &visit, CpuInfo &cpu) {
  visit("lanes", cpu.lanes);
  visit("missing_feature", cpu.missingFeature);
}

void fields(auto &visit, LibraryStamp &library) {
  visit("path", library.path);
  visit("stamp", library.stamp);
}

void fields(auto &visit, Dependency &dependency) {
  visit("path", dependency.path);
  visit("digest", dependency.digest);
}

void fields(auto &visit, Reply &reply) {
  visit("outcome", reply.outcome);
  visit("log", reply.log);
  visit("program", reply.program);
  visit("dependencies", reply.dependencies);
  visit("libraries", reply.libraries);
  visit("is_volatile", reply.isVolatile);
  visit("is_compiler_fault", reply.isCompilerFault);
  visit("cpu", reply.cpu);
  visit("code", reply.code);
  visit("variant", reply.variant);
}

} // namespace lanewise::schema
