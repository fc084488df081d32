#include "runtime/cpu/executable.h"

#include "runtime/cpu/code/kernel_call.h"
#include "runtime/cpu/runtime_calls.h"
#include "runtime/host/settings.h"
#include "runtime/support/error.h"

#include <algorithm>
#include <cstring>

namespace lanewise {
namespace {

bool needs(const KernelManifest &kernel, ImplicitValue value) {
  return std::ranges::count(kernel.implicitArguments, value, &ImplicitArgument::value) != 0;
}

} // namespace

KernelCode::KernelCode(const std::shared_ptr<const ProgramCode> &program,
                       const KernelManifest &manifest)
    : manifest(manifest), chooser(std::make_shared<VariantChooser>(program, manifest)),
      usesSyncBuffer(manifest.usesGridBarrier || needs(manifest, ImplicitValue::SyncBuffer)),
      controlRegister(controlRegisterFor(manifest.floatMode.f32)) {}

VariantChooser::Ticket KernelCode::prepare(const LaunchFacts &launch, const Context &context) {
  VariantChooser::Ticket ticket = chooser->prepare(launch);
  requireUsable(*ticket.quick, context);
  return ticket;
}

void KernelCode::tuneIfForced(const LaunchFacts &launch, const VariantChooser::Ticket &ticket,
                              const Context &context) {
  if (settings().effort == Effort::Tuned)
    requireUsable(chooser->buildTuned(launch, ticket), context);
}

void KernelCode::requireUsable(const Variant &variant, const Context &context) const {
  if (!variant.entry)
    context.refuse(CL_OUT_OF_RESOURCES,
                   "cannot compile kernel '" + manifest.name + "':\n" + variant.log);
}

CpuExecutable::CpuExecutable(const std::shared_ptr<const ProgramCode> &code) : Executable(code) {
  for (const KernelManifest &kernel : manifest().kernels) {
    kernels_.push_back(kernel.isKernel ? std::make_unique<KernelCode>(code, kernel) : nullptr);
    if (kernel.name == kVariableInitialiser)
      initialiser_ = kernels_.back().get();
  }
}

std::byte *CpuExecutable::variables(const Context &context) {
  if (manifest().variableBytes == 0)
    return nullptr;
  const std::lock_guard guard(variablesMutex_);
  if (!variables_.data())
    initialiseVariables(context);
  return variables_.data();
}

void CpuExecutable::initialiseVariables(const Context &context) {
  require(manifest().variableBytes <= context.maxAllocationBytes(),
          CL_MEM_OBJECT_ALLOCATION_FAILURE);
  Allocation block(manifest().variableBytes, manifest().variableAlignment);
  std::memset(block.data(), 0, block.size());
  if (initialiser_) {
    const LaunchContext single{.globalSize = {1, 1, 1},
                               .localSize = {1, 1, 1},
                               .groupCount = {1, 1, 1},
                               .stageInSize = {1, 1, 1},
                               .workDimensions = 1,
                               .runtimeCalls = &kRuntimeCalls,
                               .programVariables = block.data()};
    const Variant &variant = *initialiser_->prepare({single, nullptr, {}, {}}, context).quick;
    const KernelCall call{variant.entry,
                          nullptr,
                          &single,
                          variant.info.scratchBytes,
                          initialiser_->controlRegister,
                          variant.info.groupsPerVector};
    require(call.reserveMemory(), CL_OUT_OF_RESOURCES);
    call.run(0, 1);
  }
  variables_ = std::move(block);
}

} // namespace lanewise
