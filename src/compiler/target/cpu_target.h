// All that the CPU pipeline needs to know of an instruction set, for one model of CPU.
#pragma once

#include "abi/messages.h"
#include "compiler/library/link_builtins.h"
#include "compiler/simd/analysis/chunk.h"
#include "compiler/target/costs.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise {

class CpuTarget : public simd::Instructions {
public:
  explicit CpuTarget(llvm::TargetMachine *machine) : machine_(machine) {}

  llvm::TargetMachine &machine() const { return *machine_; }
  /// As LLVM names it.
  bool has(llvm::StringRef feature) const;

  /// `host` is the machine that would run the code, as in CpuRequest.
  virtual CpuInfo describe(llvm::StringRef host) const = 0;
  virtual const CpuCosts &costs() const = 0;
  virtual simd::Abilities abilities() const = 0;
  virtual bool hasFusedMultiplyAdd(const llvm::Type &real) const = 0;
  virtual void addAttributes(llvm::Function &function) const = 0;

  /// Chooses the edition of the built-in library and its forms, which may call machine operations.
  virtual void chooseLibrary(BuiltinOptions & /*options*/) const {}
  /// The operands are all scalars, or all vectors of one length, which is a power of two.
  virtual llvm::Value *emitOperation(llvm::IRBuilderBase &builder, const llvm::Function &operation,
                                     llvm::ArrayRef<llvm::Value *> operands) const = 0;
  /// Links that edition, and gives a body to each operation that it calls.
  llvm::Error linkLibrary(llvm::Module &module, BuiltinOptions options) const;

  /// Orders stores that bypass the cache before all that follow.
  virtual void fenceStreamedStores(llvm::IRBuilderBase &builder) const = 0;
  /// Rewrites that any later optimisation would undo.
  virtual void applyLateFixes(llvm::Function &function) const = 0;
  virtual Bytes emitCode(llvm::Module &module, llvm::CodeGenFileType form) const = 0;

private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

} // namespace lanewise
