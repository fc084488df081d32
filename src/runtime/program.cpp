#include "runtime/program.h"

#include "abi/program_binary.h"
#include "runtime/build/build_service.h"
#include "runtime/host/profile.h"
#include "runtime/host/settings.h"
#include "runtime/support/error.h"

#include <algorithm>
#include <unordered_set>

namespace lanewise {
namespace {

Reply serveProfiled(const Request &request) {
  ProfileSpan span("build", "program", "cached", 1);
  bool wasCached = true;
  Reply reply = serve(request, &wasCached);
  if (!settings().requestDirectory.empty())
    collectRequest(contentDigest(reply.program.bitcode), [&] { return request; });
  span.setFigure(wasCached ? 1 : 0);
  return reply;
}

Reply linkInputs(const Program::Target &target, const std::string &options) {
  LinkRequest request{.options = options};
  for (const Program::Code &input : target.inputs)
    request.bitcodes.push_back(input->image.bitcode);
  return serveProfiled(std::move(request));
}

} // namespace

Program::KernelUse::KernelUse(Program &program) : program_(program) {
  const std::lock_guard guard(program.mutex_);
  program.requireExecutable();
  ++program.kernelCount_;
}

Program::KernelUse::~KernelUse() {
  const std::lock_guard guard(program_->mutex_);
  --program_->kernelCount_;
}

Program::Program(Context &context, std::vector<Ref<Device>> devices, std::optional<Source> source,
                 std::vector<Code> binaries)
    : context_(context), devices_(std::move(devices)), source_(std::move(source)),
      slots_(devices_.size()) {
  for (size_t number = 0; number < binaries.size(); ++number)
    slots_[number].build.code = slots_[number].loaded = std::move(binaries[number]);
}

size_t Program::numberOf(const Device &device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) - devices_.begin();
}

const Program::Slot &Program::slotServing(const Device &device) const {
  const Slot &own = slots_[numberOf(device)];
  if (own.build.status == CL_BUILD_NONE && !own.loaded)
    for (size_t other = 0; other < slots_.size(); ++other)
      if (&devices_[other]->root() == &device.root() && slots_[other].build.status != CL_BUILD_NONE)
        return slots_[other];
  return own;
}

void Program::requireExecutable() const {
  require(std::ranges::any_of(slots_, [](const Slot &slot) { return bool(slot.build.executable); }),
          CL_INVALID_PROGRAM_EXECUTABLE);
}

Program::Build Program::buildFor(const Device &device) const {
  const std::lock_guard guard(mutex_);
  return slotServing(device).build;
}

Ref<Executable> Program::executableFor(const Device &device) const {
  const std::lock_guard guard(mutex_);
  return slotServing(device).build.executable;
}

std::shared_ptr<const Bytes> Program::binaryFor(const Device &device) const {
  const std::lock_guard guard(mutex_);
  const Slot &slot = slotServing(device);
  if (const Code &code = slot.build.code; !slot.binary)
    slot.binary = std::make_shared<Bytes>(code ? writeProgramBinary(code->image) : Bytes());
  return slot.binary;
}

std::vector<std::string> Program::kernelNames() const {
  const std::lock_guard guard(mutex_);
  requireExecutable();
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (const Slot &slot : slots_)
    if (slot.build.executable)
      for (const KernelManifest &kernel : slot.build.executable->manifest().kernels)
        if (kernel.isVisible() && seen.insert(kernel.name).second)
          names.push_back(kernel.name);
  return names;
}

void Program::setConstant(SpecialisationConstant constant) {
  const std::lock_guard guard(mutex_);
  std::erase_if(constants_, [&](const auto &old) { return old.id == constant.id; });
  constants_.push_back(std::move(constant));
}

std::vector<Program::Target> Program::targetsFor(Devices devices) const {
  std::vector<Target> targets;
  for (const Ref<Device> &device : devices) {
    const Code &loaded = slots_[numberOf(*device)].loaded;
    require(source_ || loaded, CL_INVALID_OPERATION);
    targets.push_back({device.get(), {loaded}});
  }
  return targets;
}

Outcome Program::build(Devices devices, const std::string &options) {
  return runBuilds(targetsFor(devices), options, [&](const Target &target) {
    if (source_)
      return compileSource(*target.device, options, {}, BinaryKind::Executable);
    // The options of a binary took effect when it was compiled.
    if (const ProgramImage &image = target.inputs[0]->image; image.kind == BinaryKind::Executable)
      return Reply{.outcome = Outcome::Success, .program = image};
    return linkInputs(target, "");
  });
}

Outcome Program::compile(Devices devices, const std::string &options,
                         const std::vector<Header> &headers) {
  require(source_.has_value(), CL_INVALID_OPERATION);
  return runBuilds(targetsFor(devices), options, [&](const Target &target) {
    return compileSource(*target.device, options, headers, BinaryKind::Object);
  });
}

Outcome Program::link(std::span<const Target> targets, const std::string &options) {
  return runBuilds(targets, options,
                   [&](const Target &target) { return linkInputs(target, options); });
}

Reply Program::compileSource(const Device &device, const std::string &options,
                             std::vector<Header> headers, BinaryKind output) {
  std::unique_lock guard(mutex_);
  CompileRequest request{.unit = {.language = source_->language,
                                  .content = source_->content,
                                  .options = options,
                                  .workingDirectory = workingDirectory(),
                                  .headers = std::move(headers),
                                  .constants = constants_},
                         .output = output,
                         .target = std::string(device.capabilities().target->name)};
  guard.unlock();
  return serveProfiled(std::move(request));
}

Outcome Program::runBuilds(std::span<const Target> targets, const std::string &options,
                           FunctionRef<Reply(const Target &)> produce) {
  const auto slotOf = [this](const Target &target) { return &slots_[numberOf(*target.device)]; };
  std::vector<Build> builds;
  for (const Target &target : targets)
    builds.push_back(
        {.status = CL_BUILD_ERROR, .options = options, .code = slotOf(target)->loaded});
  std::vector<Build> underWay = builds;

  std::unique_lock guard(mutex_);
  for (const Target &target : targets)
    require(kernelCount_ == 0 && slotOf(target)->build.status != CL_BUILD_IN_PROGRESS,
            CL_INVALID_OPERATION);
  for (size_t index = 0; index < targets.size(); ++index) {
    underWay[index].status = CL_BUILD_IN_PROGRESS;
    slotOf(targets[index])->build = std::move(underWay[index]);
  }
  guard.unlock();

  Outcome worst = Outcome::Success;
  const cl_int error = guarded([&] {
    for (size_t index = 0; index < targets.size(); ++index) {
      const Target &target = targets[index];
      Build &build = builds[index];
      // Sub-devices share their machine code.
      if (index != 0 && target.inputs == targets[index - 1].inputs &&
          &target.device->root() == &targets[index - 1].device->root()) {
        build = builds[index - 1];
        continue;
      }
      Reply reply = produce(target);
      if (const std::string reason = target.device->backend().whyNot(reply.program.manifest);
          !reason.empty()) {
        reply.log.append("error: ").append(reason).append("\n");
        reply.outcome = std::max(reply.outcome, Outcome::Failure);
      }
      build.log = std::move(reply.log);
      worst = std::max(worst, reply.outcome);
      if (reply.outcome != Outcome::Success)
        continue;
      build.code = std::make_shared<ProgramCode>(std::move(reply.program));
      if (build.code->image.kind == BinaryKind::Executable)
        build.executable = target.device->backend().load(build.code);
      build.status = CL_BUILD_SUCCESS;
    }
  });

  guard.lock();
  for (size_t index = 0; index < targets.size(); ++index) {
    slotOf(targets[index])->build = std::move(builds[index]);
    slotOf(targets[index])->binary = nullptr;
  }
  require(error == CL_SUCCESS, error);
  return worst;
}

} // namespace lanewise
