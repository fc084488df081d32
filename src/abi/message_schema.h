// The names in messages and cache entries. Both ends are of one build, so these may change freely.
#pragma once

#include "abi/schema.h"
#include "abi/tuning_record.h"

namespace lanewise::schema {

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
constexpr auto names(Outcome) { return std::array{"success", "invalid_options", "failure"}; }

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
  visit("uniform_groups", key.uniformGroups);
  visit("is_split", key.isSplit);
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
  visit("quick_picoseconds", state.quickPicoseconds);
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
  visit("target", request.target);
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

void fields(auto &visit, CpuRequest &request) {
  visit("name", request.name);
  visit("host", request.host);
}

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
