#include "icd/common/entry.h"
#include "icd/common/info_reply.h"
#include "runtime/program.h"

#include <algorithm>

using namespace lanewise;

namespace {

std::span<const uint8_t> sourceIn(const Program &program, Language language) {
  const auto &source = program.source();
  return source && source->language == language ? source->content : std::span<const uint8_t>();
}

std::string kernelNames(const Program &program) {
  std::string names;
  for (const std::string &name : program.kernelNames())
    names.append(names.empty() ? "" : ";").append(name);
  return names;
}

std::vector<size_t> binarySizes(const Program &program) {
  std::vector<size_t> sizes;
  for (const Ref<Device> &device : program.devices())
    sizes.push_back(program.binaryFor(*device)->size());
  return sizes;
}

void writeBinaries(const Program &program, const InfoReply &reply) {
  const std::vector<Ref<Device>> &devices = program.devices();
  auto *targets = static_cast<unsigned char **>(reply.reserve(devices.size() * sizeof(void *)));
  for (size_t index = 0; targets && index < devices.size(); ++index)
    if (targets[index])
      std::ranges::copy(*program.binaryFor(*devices[index]), targets[index]);
}

cl_program_binary_type binaryType(const Program::Build &build) {
  if (!build.code)
    return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.code->image.kind) {
  case BinaryKind::Object:
    return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  case BinaryKind::Library:
    return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  case BinaryKind::Executable:
    break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

} // namespace

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void *out,
                        size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Program &program = unwrap<Program>(handle);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return reply.value<cl_uint>(program.referenceCount());
    case CL_PROGRAM_CONTEXT:
      return reply.value<cl_context>(&program.context());
    case CL_PROGRAM_NUM_DEVICES:
      return reply.value<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES:
      return reply.list(handlesOf(program.devices()));
    case CL_PROGRAM_SOURCE: {
      const auto text = sourceIn(program, Language::OpenClC);
      return reply.text({text.begin(), text.end()});
    }
    case CL_PROGRAM_IL:
      return reply.list(sourceIn(program, Language::SpirV));
    case CL_PROGRAM_BINARY_SIZES:
      return reply.list(binarySizes(program));
    case CL_PROGRAM_BINARIES:
      return writeBinaries(program, reply);
    case CL_PROGRAM_NUM_KERNELS:
      return reply.value<size_t>(program.kernelNames().size());
    case CL_PROGRAM_KERNEL_NAMES:
      return reply.text(kernelNames(program));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return reply.flag(false);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Program &program = unwrap<Program>(handle);
    require(program.has(unwrap<Device>(device)), CL_INVALID_DEVICE);
    const Program::Build build = program.buildFor(unwrap<Device>(device));
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return reply.value<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return reply.text(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return reply.text(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return reply.value<cl_program_binary_type>(binaryType(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return reply.value<size_t>(build.executable ? build.executable->manifest().variableBytes : 0);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}
