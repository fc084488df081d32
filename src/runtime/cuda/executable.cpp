#include "runtime/cuda/executable.h"

#include "runtime/build/build_service.h"
#include "runtime/build/compiler_client.h"
#include "runtime/context.h"
#include "runtime/host/profile.h"
#include "runtime/host/settings.h"

#include <algorithm>
#include <bit>

namespace lanewise::nvidia {
namespace {

// Values from cuda.h.
constexpr int kErrorLog = 5;
constexpr int kErrorLogBytes = 6;
constexpr int kMaxDynamicSharedBytes = 8;

/// What every GPU from sm_80 on can give a group, which leaves room to align local arguments.
constexpr uint64_t kMostSharedBytes = 96 << 10;

} // namespace

GpuExecutable::~GpuExecutable() {
  for (const Variant &variant : variants_)
    guarded([&] { gpu_.use([&] { library().unloadModule.attempt(variant.module); }); });
}

void GpuExecutable::load(Variant &variant, const Bytes &ptx) {
  std::array<char, 4096> log{};
  std::array options{kErrorLog, kErrorLogBytes};
  std::array<void *, 2> values{log.data(), std::bit_cast<void *>(log.size() - 1)};
  try {
    library().loadModule(&variant.module, std::string(ptx.begin(), ptx.end()).c_str(),
                         options.size(), options.data(), values.data());
  } catch (Failure &failure) {
    failure.reason.append(": ").append(log.data());
    throw;
  }
  const KernelManifest &kernel = variant.kernel();
  library().getFunction(&variant.function, variant.module, kernel.name.c_str());
  if (std::ranges::count(kernel.arguments, ArgumentKind::LocalPointer, &Argument::kind) != 0)
    library().setFunctionAttribute(variant.function, kMaxDynamicSharedBytes,
                                   static_cast<int>(kMostSharedBytes - kernel.localBytes));
}

const Variant &GpuExecutable::variantOf(const KernelManifest &kernel, const VariantKey &key,
                                        const Context &context) {
  const std::lock_guard guard(mutex_);
  for (const Variant &variant : variants_)
    if (variant.source == &kernel && variant.key == key)
      return variant;

  const ProfileSpan span("build", kernel.name, "cached", 0);
  const VariantRequest request{.bitcode = code_.image.bitcode,
                               .kernel = kernel,
                               .cpu = std::string(gpu_.target().name),
                               .key = key,
                               .dumpDirectory = settings().dumpDirectory};
  // A dump is written only when the compiler runs.
  Reply reply = request.dumpDirectory.empty() ? serve(request) : askCompiler(request);
  if (reply.outcome != Outcome::Success)
    context.refuse(CL_OUT_OF_RESOURCES,
                   "cannot compile kernel '" + kernel.name + "':\n" + reply.log);
  Variant variant{&kernel, key, std::move(reply.program.manifest)};
  gpu_.use([&] { load(variant, reply.code); }, &context);
  return variants_.emplace_back(std::move(variant));
}

std::byte *GpuExecutable::variablesOnGpu(const Context &context) {
  const uint64_t bytes = manifest().variableBytes;
  if (bytes == 0)
    return nullptr;
  const std::lock_guard guard(mutex_);
  if (variables_)
    return variables_.get();
  std::shared_ptr<std::byte> block = gpu_.allocateShared(SharedBlock::Kind::UnifiedDevice, bytes);
  const std::byte zero{};
  gpu_.fill({block.get(), {}}, Pattern(&zero, 1), {bytes, 1, 1});
  const KernelManifest &source =
      *std::ranges::find(manifest().kernels, kVariableInitialiser, &KernelManifest::name);
  const Variant &initialiser = variantOf(
      source, {.localSize = GroupSize{1, 1, 1}, .zeroOffset = true, .uniformGroups = true},
      context);
  for (const ImplicitArgument &argument : initialiser.kernel().implicitArguments)
    if (argument.offset && argument.value != ImplicitValue::ProgramVariables)
      context.refuse(CL_INVALID_OPERATION,
                     "on a GPU, a program-scope constructor cannot print or ask about the launch");
  const auto run = [&] {
    void *address = block.get();
    void *parameter = static_cast<void *>(&address);
    library().launch(initialiser.function, 1, 1, 1, 1, 1, 1, 0, gpu_.kernelStream(), &parameter,
                     nullptr);
    library().awaitStream(gpu_.kernelStream());
  };
  gpu_.use(run, &context);
  variables_ = std::move(block);
  return variables_.get();
}

} // namespace lanewise::nvidia
