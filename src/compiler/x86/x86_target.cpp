#include "compiler/x86/x86_target.h"

#include "compiler/cpu/entry/gapped_stores.h"
#include "compiler/cpu/entry/unmasking.h"
#include "compiler/cpu/entry/wide_masks.h"
#include "compiler/support/emit_code.h"
#include "compiler/support/failure.h"
#include "compiler/x86/branchless_choices.h"
#include "compiler/x86/cost_tables.h"
#include "compiler/x86/masked_load_folds.h"
#include "compiler/x86/native_casts.h"
#include "compiler/x86/native_masked_loads.h"
#include "compiler/x86/vector_operations.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

using namespace llvm;

namespace lanewise {
namespace {

const StringMap<bool> &hostFeatures() {
  static const StringMap<bool> features = sys::getHostCPUFeatures();
  return features;
}

Expected<std::string> featuresOf(StringRef cpu) {
  SmallVector<std::string> list;
  if (cpu.empty()) {
    // A virtual machine may hide features that its CPU's name implies, so absent ones are listed
    // too.
    for (const auto &feature : hostFeatures())
      list.push_back((feature.second ? "+" : "-") + feature.first().str());
  } else if (X86::parseArchX86(cpu, /*Only64Bit=*/true) != X86::CK_None) {
    SmallVector<StringRef> named;
    X86::getFeaturesForCPU(cpu, named, /*NeedPlus=*/true);
    list.append(named.begin(), named.end());
  } else {
    return failure("'" + cpu + "' is not the name of an x86-64 or AArch64 CPU that LLVM knows");
  }
  sort(list);
  return join(list, ",");
}

/// Whether the code generator may use the feature. System features, which hypervisors hide, are
/// not.
bool affectsCode(StringRef feature) {
  return any_of(std::array{"sse", "ssse", "avx", "fma", "bmi", "f16c", "lzcnt", "popcnt", "movbe",
                           "gfni", "xop", "tbm", "egpr", "ndd"},
                [&](StringRef prefix) { return feature.starts_with(prefix); });
}

const Target *x86Target(const Triple &triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  std::string unused;
  return TargetRegistry::lookupTarget(triple, unused);
}

class X86Target final : public CpuTarget {
public:
  using CpuTarget::CpuTarget;

  CpuInfo describe(StringRef host) const override {
    CpuInfo cpu{.lanes = costs_.access.registerBits / 32,
                .missingFeature = host.empty() ? "" : "x86-64"};
    // Before AVX2, wide registers do no arithmetic on integers.
    if (!has("avx2"))
      cpu.lanes = 4;
    for (StringRef feature : split(machine().getTargetFeatureString(), ',')) {
      if (!feature.consume_front("+"))
        continue;
      if (cpu.missingFeature.empty() && affectsCode(feature) && !hostFeatures().lookup(feature))
        cpu.missingFeature = feature;
    }
    return cpu;
  }

  const CpuCosts &costs() const override { return costs_; }
  simd::Abilities abilities() const override { return abilities_; }
  bool hasFusedMultiplyAdd(const Type &real) const override {
    return !real.isHalfTy() && has("fma");
  }

  void addAttributes(Function &function) const override {
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("min-legal-vector-width", "512");
  }

  void chooseLibrary(BuiltinOptions &options) const override {
    if (has("avx512vl"))
      options.edition = &lanewiseAvx512Bitcode;
    else
      options.estimatesRoots = has("fma");
  }

  Value *emitOperation(IRBuilderBase &builder, const Function &operation,
                       ArrayRef<Value *> operands) const override {
    return emitX86Operation(builder, operation, operands);
  }

  Value *pickWords(IRBuilderBase &builder, Value *lower, Value *upper,
                   Value *indices) const override {
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {lower, indices, upper});
  }

  void fenceStreamedStores(IRBuilderBase &builder) const override {
    builder.CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
  }

  void applyLateFixes(Function &function) const override {
    cpu::useNativeCasts(function);
    if (has("avx"))
      cpu::chooseWithoutBranches(function);
    if (!has("avx512f"))
      avoidMaskRegisters(function);
    else // LLVM 22 would store a single lane of a truncated vector at its width before truncation.
      cpu::splitGappedStores(function, /*mostLanes=*/1);
  }

  Bytes emitCode(Module &module, CodeGenFileType form) const override {
    return lanewise::emitCode(module, machine(), form,
                              {.isForCpu = true, .afterSelection = createMaskedLoadPinner});
  }

private:
  void avoidMaskRegisters(Function &function) const {
    // AVX2's masked store is microcoded on AMD's CPUs, and slower than a store for each lane.
    cpu::splitGappedStores(function, /*mostLanes=*/UINT_MAX);
    const auto isNative = [&](const cpu::MaskedAccess &access) {
      return has("avx") && access.bytes / access.lanes >= 4;
    };
    const simd::AccessCosts &costs = costs_.access;
    cpu::storeWholeVectors(function, [&](const cpu::MaskedAccess &access) {
      return !isNative(access) || costs.maskedStore > 2 * costs.store;
    });
    cpu::unmaskAccesses(
        function,
        [&](const cpu::MaskedAccess &access) {
          return !isNative(access) || (!access.stores && costs.maskedLoad > 2 * costs.load);
        },
        isNative);
    cpu::widenMasks(function);
    if (has("avx"))
      cpu::useNativeMaskedLoads(function);
  }

  const CpuCosts &costs_ = x86CostsFor([this](StringRef feature) { return has(feature); });
  simd::Abilities abilities_{.hasGather = has("avx512f") || has("fast-gather"),
                             .hasScatter = has("avx512f"),
                             .hasPermute = has("avx512bw"),
                             .convertsLongs = has("avx512dq")};
};

} // namespace

Expected<std::unique_ptr<CpuTarget>> makeX86Target(StringRef cpu) {
  static const Triple triple("x86_64-unknown-linux-gnu");
  static const Target *target = x86Target(triple);
  if (!target)
    return failure("this package of Lanewise cannot compile for x86-64");
  Expected<std::string> features = featuresOf(cpu);
  if (!features)
    return features.takeError();
  return std::make_unique<X86Target>(target->createTargetMachine(
      triple, cpu.empty() ? sys::getHostCPUName() : cpu, *features, TargetOptions(), Reloc::PIC_));
}

} // namespace lanewise
