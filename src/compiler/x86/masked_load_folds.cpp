#include "compiler/x86/masked_load_folds.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

using namespace llvm;

namespace lanewise {
namespace {

/// LLVM does not install the header with x86's instruction flags, but its names say as much.
bool isMasked(const MachineInstr &instruction) {
  const StringRef name =
      instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
  return name.starts_with('V') && name.contains('k');
}

bool mayReachMaskedUser(const MachineInstr &definition) {
  const Register result = definition.getOperand(0).getReg();
  return result.isVirtual() &&
         any_of(definition.getMF()->getRegInfo().use_nodbg_instructions(result),
                [](const MachineInstr &user) {
                  if (user.isPHI())
                    return true;
                  return user.isTransient() ? mayReachMaskedUser(user)
                                            : isMasked(user) && !user.mayStore();
                });
}

class MaskedLoadPinner : public MachineFunctionPass {
public:
  MaskedLoadPinner() : MachineFunctionPass(id) {}

  StringRef getPassName() const override { return "Pin masked loads"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    // A load of which nothing is known might be volatile, so it is never moved.
    for (MachineBasicBlock &block : function)
      for (MachineInstr &load : block)
        if (load.canFoldAsLoad() && isMasked(load) && mayReachMaskedUser(load))
          load.dropMemRefs(function);
    return true;
  }

private:
  static inline char id = 0;
};

} // namespace

Pass *createMaskedLoadPinner() { return new MaskedLoadPinner; }

} // namespace lanewise
