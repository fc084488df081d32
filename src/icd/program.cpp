// Making and building programs. A build ends before its call returns, even with a callback.

#include "runtime/program.h"

#include "abi/program_binary.h"
#include "abi/spirv_module.h"
#include "icd/common/entry.h"

#include <algorithm>
#include <cstring>

using namespace lanewise;

namespace {

using BuildCallback = void (*)(cl_program, void *);

/// Those in the list, or all of `owner`'s if there is no list.
template <typename Owner>
std::vector<Ref<Device>> readDevices(const Owner &owner, cl_uint count,
                                     const cl_device_id *handles) {
  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : optionalList(count, handles)) {
    devices.emplace_back(unwrap<Device>(handle));
    require(owner.has(*devices.back()), CL_INVALID_DEVICE);
  }
  return devices.empty() ? owner.devices() : devices;
}

Ref<Program> makeFromSource(Context &context, Language language, Bytes content) {
  return make<Program>(context, context.devices(), Program::Source{language, std::move(content)});
}

/// How a call that builds reports its outcome.
class BuildReport {
public:
  BuildReport(BuildCallback callback, void *userData, cl_int invalidOptions, cl_int failure)
      : callback_(callback), userData_(userData), invalidOptions_(invalidOptions),
        failure_(failure) {
    require(callback || !userData, CL_INVALID_VALUE);
  }

  void deliver(Program &program, Outcome outcome) const {
    if (callback_)
      callback_(&program, userData_);
    require(outcome != Outcome::InvalidOptions, invalidOptions_);
    require(outcome == Outcome::Success, failure_);
  }

private:
  BuildCallback callback_;
  void *userData_;
  cl_int invalidOptions_;
  cl_int failure_;
};

std::vector<Header> readHeaders(cl_uint count, const cl_program *programs, const char **names) {
  optionalList(count, names);
  std::vector<Header> headers;
  for (cl_program handle : optionalList(count, programs)) {
    const auto &source = unwrap<Program>(handle).source();
    const char *name = *names++;
    require(name != nullptr, CL_INVALID_VALUE);
    require(source && source->language == Language::OpenClC, CL_INVALID_OPERATION);
    if (std::ranges::count(headers, name, &Header::name) == 0)
      headers.push_back({name, source->content});
  }
  return headers;
}

/// A device for which no input has code is left out.
std::vector<Program::Target> readLinkInputs(Program::Devices devices,
                                            std::span<const cl_program> programs) {
  std::vector<Program::Target> targets;
  for (const Ref<Device> &device : devices) {
    std::vector<Program::Code> inputs;
    for (cl_program handle : programs) {
      const Program &program = unwrap<Program>(handle);
      const auto build = program.has(*device) ? program.buildFor(*device) : Program::Build();
      require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
      if (build.code && build.code->image.kind != BinaryKind::Executable)
        inputs.push_back(build.code);
    }
    require(inputs.empty() || inputs.size() == programs.size(), CL_INVALID_OPERATION);
    if (!inputs.empty())
      targets.push_back({device.get(), std::move(inputs)});
  }
  require(!targets.empty(), CL_INVALID_OPERATION);
  return targets;
}

} // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status) {
  return create(status, [&] {
    Context &context = unwrap<Context>(handle);
    requiredList(count, strings);
    Bytes text;
    for (cl_uint index = 0; index < count; ++index) {
      const char *part = strings[index];
      require(part != nullptr, CL_INVALID_VALUE);
      size_t length = lengths && lengths[index] != 0 ? lengths[index] : std::strlen(part);
      // Hosts often count the terminator.
      while (length != 0 && part[length - 1] == '\0')
        --length;
      text.insert(text.end(), part, part + length);
    }
    return makeFromSource(context, Language::OpenClC, std::move(text));
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void *module, size_t length,
                                 cl_int *status) {
  return create(status, [&] {
    Context &context = unwrap<Context>(handle);
    require(readsSpirV(), CL_INVALID_OPERATION);
    const auto *bytes = static_cast<const uint8_t *>(module);
    require(bytes && SpirVModule::read({bytes, length}), CL_INVALID_VALUE);
    return makeFromSource(context, Language::SpirV, Bytes(bytes, bytes + length));
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id *handles,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binaryStatus, cl_int *status) {
  return create(status, [&] {
    Context &context = unwrap<Context>(handle);
    requiredList(count, handles);
    std::vector<Ref<Device>> devices = readDevices(context, count, handles);
    require(lengths && binaries, CL_INVALID_VALUE);
    std::vector<Program::Code> codes(count);
    cl_int worst = CL_SUCCESS;
    for (cl_uint index = 0; index < count; ++index) {
      cl_int verdict = CL_INVALID_VALUE;
      if (lengths[index] != 0 && binaries[index]) {
        std::string problem;
        const std::span bytes(binaries[index], lengths[index]);
        if (index != 0 && codes[index - 1] &&
            std::ranges::equal(bytes, std::span(binaries[index - 1], lengths[index - 1])))
          codes[index] = codes[index - 1];
        else if (std::optional<ProgramImage> image = readProgramBinary(bytes, problem))
          codes[index] = std::make_shared<ProgramCode>(std::move(*image));
        else
          context.report("invalid program binary: " + problem);
        verdict = codes[index] ? CL_SUCCESS : CL_INVALID_BINARY;
      }
      if (binaryStatus)
        binaryStatus[index] = verdict;
      if (worst == CL_SUCCESS)
        worst = verdict;
    }
    require(worst == CL_SUCCESS, worst);
    return make<Program>(context, std::move(devices), std::nullopt, std::move(codes));
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                             const cl_device_id *devices, const char * /*names*/,
                                             cl_int *status) {
  return create(status, [&]() -> Ref<Program> {
    readDevices(unwrap<Context>(context), count, devices);
    fail(CL_INVALID_VALUE);
  });
}

cl_int clRetainProgram(cl_program program) { return retainHandle<Program>(program); }

cl_int clReleaseProgram(cl_program program) { return releaseHandle<Program>(program); }

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id *devices,
                      const char *options, BuildCallback callback, void *userData) {
  return guarded([&] {
    Program &program = unwrap<Program>(handle);
    const std::vector<Ref<Device>> targets = readDevices(program, deviceCount, devices);
    const BuildReport report(callback, userData, CL_INVALID_BUILD_OPTIONS,
                             CL_BUILD_PROGRAM_FAILURE);
    report.deliver(program, program.build(targets, options ? options : ""));
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id *devices,
                        const char *options, cl_uint headerCount, const cl_program *headers,
                        const char **headerNames, BuildCallback callback, void *userData) {
  return guarded([&] {
    Program &program = unwrap<Program>(handle);
    const std::vector<Ref<Device>> targets = readDevices(program, deviceCount, devices);
    const BuildReport report(callback, userData, CL_INVALID_COMPILER_OPTIONS,
                             CL_COMPILE_PROGRAM_FAILURE);
    report.deliver(program, program.compile(targets, options ? options : "",
                                            readHeaders(headerCount, headers, headerNames)));
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id *devices,
                         const char *options, cl_uint inputCount, const cl_program *inputs,
                         BuildCallback callback, void *userData, cl_int *status) {
  Ref<Program> program;
  const cl_int error = guarded([&] {
    Context &context = unwrap<Context>(handle);
    std::vector<Ref<Device>> chosen = readDevices(context, deviceCount, devices);
    const BuildReport report(callback, userData, CL_INVALID_LINKER_OPTIONS,
                             CL_LINK_PROGRAM_FAILURE);
    const std::vector<Program::Target> targets =
        readLinkInputs(chosen, requiredList(inputCount, inputs));
    program = make<Program>(context, std::move(chosen), std::nullopt);
    report.deliver(*program, program->link(targets, options ? options : ""));
  });
  setStatus(status, error);
  // After a failed link, the host needs the program for its log.
  return error == CL_SUCCESS || error == CL_LINK_PROGRAM_FAILURE ? program.leak() : nullptr;
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                          const void *value) {
  return guarded([&] {
    Program &program = unwrap<Program>(handle);
    require(readsSpirV(), CL_INVALID_OPERATION);
    const auto &source = program.source();
    require(source && source->language == Language::SpirV, CL_INVALID_PROGRAM);
    const std::optional<size_t> expected =
        SpirVModule::read(source->content)->specialisationConstantBytes(id);
    require(expected.has_value(), CL_INVALID_SPEC_ID);
    require(value && size == expected, CL_INVALID_VALUE);
    const auto *bytes = static_cast<const uint8_t *>(value);
    program.setConstant({id, Bytes(bytes, bytes + size)});
  });
}

cl_int clSetProgramReleaseCallback(cl_program program, BuildCallback /*callback*/,
                                   void * /*userData*/) {
  // It belongs to program-scope destructors, which OpenCL 3.0 lets a device leave out.
  return guarded([&] {
    unwrap<Program>(program);
    fail(CL_INVALID_OPERATION);
  });
}
