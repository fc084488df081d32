#include "runtime/program.h"

#include "abi/program_binary.h"
#include "runtime/build/build_service.h"
#include "runtime/cpu/launch_profile.h"
#include "runtime/profile.h"
#include "runtime/settings.h"
#include "runtime/support/error.h"

#include <algorithm>

namespace lanewise {
namespace {

Reply serveProfiled(const Request &request) {
  ProfileSpan span("build", "program", "cached", 1);
  bool wasCached = true;
  Reply reply = serve(request, &wasCached);
  collectSource(request, reply.program);
  span.setFigure(wasCached ? 1 : 0);
  return reply;
}

} // namespace

Program::Program(Context &context, std::vector<Ref<Device>> devices, std::optional<Source> source,
                 std::optional<ProgramImage> binary)
    : context_(context), devices_(std::move(devices)), source_(std::move(source)),
      loaded_(binary ? std::make_shared<ProgramCode>(std::move(*binary)) : nullptr),
      build_{.code = loaded_} {}

bool Program::has(const Device &device) const {
  return std::ranges::find(devices_, &device, &Ref<Device>::get) != devices_.end();
}

Program::Build Program::lastBuild() const {
  const std::lock_guard guard(mutex_);
  return build_;
}

std::shared_ptr<const Bytes> Program::binary() const {
  const std::lock_guard guard(mutex_);
  if (!binary_)
    binary_ =
        std::make_shared<Bytes>(build_.code ? writeProgramBinary(build_.code->image) : Bytes());
  return binary_;
}

void Program::setConstant(SpecialisationConstant constant) {
  const std::lock_guard guard(mutex_);
  std::erase_if(constants_, [&](const auto &old) { return old.id == constant.id; });
  constants_.push_back(std::move(constant));
}

Outcome Program::build(const std::string &options) {
  require(source_ || loaded_, CL_INVALID_OPERATION);
  return runBuild(options, [&] {
    return source_ ? compileSource(options, {}, BinaryKind::Executable) : finishBinary();
  });
}

Outcome Program::compile(const std::string &options, std::vector<Header> headers) {
  require(source_.has_value(), CL_INVALID_OPERATION);
  return runBuild(options,
                  [&] { return compileSource(options, std::move(headers), BinaryKind::Object); });
}

Outcome Program::link(const std::string &options, std::vector<Bytes> bitcodes) {
  return runBuild(options, [&] {
    return serveProfiled(LinkRequest{.bitcodes = std::move(bitcodes), .options = options});
  });
}

Reply Program::compileSource(const std::string &options, std::vector<Header> headers,
                             BinaryKind output) {
  std::unique_lock guard(mutex_);
  CompileRequest request{.unit = {.language = source_->language,
                                  .content = source_->content,
                                  .options = options,
                                  .workingDirectory = workingDirectory(),
                                  .headers = std::move(headers),
                                  .constants = constants_},
                         .output = output};
  guard.unlock();
  return serveProfiled(std::move(request));
}

/// The options of a binary took effect when it was compiled.
Reply Program::finishBinary() const {
  if (loaded_->image.kind == BinaryKind::Executable)
    return {.outcome = Outcome::Success, .program = loaded_->image};
  return serveProfiled(LinkRequest{.bitcodes = {loaded_->image.bitcode}});
}

Outcome Program::runBuild(const std::string &options, FunctionRef<Reply()> produce) {
  Build next{.status = CL_BUILD_ERROR, .options = options, .code = loaded_};
  std::unique_lock guard(mutex_);
  require(kernelCount_ == 0 && build_.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
  build_ = next;
  build_.status = CL_BUILD_IN_PROGRESS;
  guard.unlock();

  Outcome outcome = Outcome::Failure;
  const cl_int error = guarded([&] {
    Reply reply = produce();
    outcome = reply.outcome;
    next.log = std::move(reply.log);
    if (outcome != Outcome::Success)
      return;
    next.code = std::make_shared<ProgramCode>(std::move(reply.program));
    if (next.code->image.kind == BinaryKind::Executable)
      next.executable = make<Executable>(next.code);
    next.status = CL_BUILD_SUCCESS;
  });

  guard.lock();
  build_ = std::move(next);
  binary_ = nullptr;
  require(error == CL_SUCCESS, error);
  return outcome;
}

Ref<Executable> Program::attachKernel() {
  const std::lock_guard guard(mutex_);
  require(bool(build_.executable), CL_INVALID_PROGRAM_EXECUTABLE);
  ++kernelCount_;
  return build_.executable;
}

void Program::detachKernel() {
  const std::lock_guard guard(mutex_);
  --kernelCount_;
}

} // namespace lanewise
