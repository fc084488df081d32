#include "compiler/amdgpu/amd_wave.h"
#include "compiler/gpu/gpu_program.h"
#include "compiler/gpu/implicit_buffer.h"
#include "compiler/gpu/retarget.h"
#include "compiler/gpu/wave_collectives.h"
#include "compiler/nvptx/ptx_wave.h"
#include "compiler/support/failure.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lanewise {
namespace {

cl::opt<std::string> targetName("gpu", cl::desc("The AMD or NVIDIA target"), cl::init("gfx1100"));

RegisteredPass::Run forTarget(void (*run)(Module &, const TargetInfo &)) {
  return [run](Module &module) -> Error {
    const TargetInfo *target = findTarget(targetName);
    if (!target || target->waveWidth == 0)
      return failure("--gpu must name an AMD or NVIDIA target");
    run(module, *target);
    return Error::success();
  };
}

const RegisteredPass moveToGpu("gpu-retarget", "Move spir64 IR to the GPU's address spaces",
                               forTarget([](Module &module, const TargetInfo &target) {
                                 retarget(module, tripleOf(target));
                               }));

const RegisteredPass collectives("gpu-collectives", "Give collectives their bodies for the GPU",
                                 forTarget([](Module &module, const TargetInfo &target) {
                                   if (target.isAmd())
                                     defineCollectives(module, *makeAmdWave(target));
                                   else
                                     defineCollectives(module, PtxWave());
                                 }));

const RegisteredPass buffer("gpu-implicit-buffer", "Pass implicit values to out-of-line functions",
                            [](Module &module) {
                              passImplicitBuffer(module);
                              return Error::success();
                            });

} // namespace
} // namespace lanewise
