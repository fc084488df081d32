#include "compiler/amdgpu/amd_binary.h"

#include "abi/amd_registers.h"
#include "abi/manifest_io.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>

using namespace llvm;
using namespace llvm::object;

namespace lanewise {
namespace {

constexpr StringLiteral kManifestSection = ".lanewise.manifest";

using Record = std::vector<RegisterValue>;

Expected<std::unique_ptr<ObjectFile>> open(StringRef binary) {
  return ObjectFile::createELFObjectFile(MemoryBufferRef(binary, "binary"));
}

/// Empty if the section is missing or lies outside the file.
StringRef contentsOf(const ObjectFile &file, StringRef name) {
  for (const SectionRef &section : file.sections())
    if (expectedToOptional(section.getName()) == name)
      return expectedToOptional(section.getContents()).value_or("");
  return "";
}

std::optional<ELFSymbolRef> findSymbol(const ObjectFile &file, StringRef name) {
  for (const SymbolRef &symbol : file.symbols())
    if (expectedToOptional(symbol.getName()) == name)
      return symbol;
  return std::nullopt;
}

uint64_t addressOf(const SymbolRef &symbol) {
  return expectedToOptional(symbol.getAddress()).value_or(0);
}

std::vector<Record> configRecords(const ObjectFile &file) {
  std::vector<Record> records;
  for (StringRef rest = contentsOf(file, ".AMDGPU.config"); rest.size() >= sizeof(RegisterValue);
       rest = rest.drop_front(sizeof(RegisterValue))) {
    const RegisterValue setting{support::endian::read32le(rest.data()),
                                support::endian::read32le(rest.data() + 4)};
    const amd::RegisterInfo *info = amd::findRegister(setting.address);
    if (records.empty() || (info && info->opensRecord))
      records.emplace_back();
    records.back().push_back(setting);
  }
  return records;
}

/// Empty if the kernel has no descriptor.
Record descriptorRecord(const ObjectFile &file, StringRef kernel) {
  const auto symbol = findSymbol(file, (kernel + ".kd").str());
  const auto section = symbol ? expectedToOptional(symbol->getSection()) : std::nullopt;
  if (!section || *section == file.section_end())
    return {};
  const StringRef bytes = expectedToOptional((*section)->getContents())
                              .value_or("")
                              .substr(addressOf(*symbol) - (*section)->getAddress());
  if (bytes.size() < sizeof(amdhsa::kernel_descriptor_t))
    return {};
  const auto word = [&](uint32_t offset) {
    return support::endian::read32le(&bytes.data()[offset]);
  };
  return {{amd::kComputeRsrc1, word(amdhsa::COMPUTE_PGM_RSRC1_OFFSET)},
          {amd::kComputeRsrc2, word(amdhsa::COMPUTE_PGM_RSRC2_OFFSET)}};
}

} // namespace

Expected<std::string> addManifestSection(StringRef binary, const ProgramManifest &manifest) {
  auto file = open(binary);
  if (!file)
    return file.takeError();
  objcopy::ConfigManager config;
  config.Common.AddSection.emplace_back(
      kManifestSection, MemoryBuffer::getMemBufferCopy(toStringRef(encode(manifest))));
  std::string result;
  raw_string_ostream out(result);
  if (Error error = objcopy::executeObjcopyOnBinary(config, **file, out))
    return error;
  return result;
}

Error readEntryPoints(StringRef binary, ProgramManifest &manifest) {
  auto file = open(binary);
  if (!file)
    return file.takeError();

  // Config records lie in the order of their entry points' code.
  SmallVector<std::tuple<uint64_t, uint64_t, KernelManifest *>> entries;
  for (KernelManifest &entry : manifest.kernels) {
    if (!entry.gpu)
      continue;
    const auto symbol = findSymbol(**file, entry.name);
    if (!symbol)
      return failure("the binary has no code for '" + entry.name + "'");
    entry.gpu->codeBytes = symbol->getSize();
    entries.emplace_back(addressOf(*symbol), symbol->getSize(), &entry);
  }
  sort(entries);

  const std::vector<Record> records = configRecords(**file);
  for (const auto [index, placed] : enumerate(entries)) {
    KernelManifest &entry = *std::get<KernelManifest *>(placed);
    entry.gpu->programRegisters =
        records.size() == entries.size() ? records[index] : descriptorRecord(**file, entry.name);
    if (entry.gpu->programRegisters.empty())
      return failure("the binary has no program registers for '" + entry.name + "'");
  }
  return Error::success();
}

Expected<ProgramManifest> inspectAmdBinary(StringRef binary) {
  auto file = open(binary);
  if (!file)
    return failure("the ELF file is damaged: " + toString(file.takeError()));
  auto manifest = decodeManifest(arrayRefFromStringRef(contentsOf(**file, kManifestSection)));
  if (!manifest)
    return failure("the ELF file holds no Lanewise manifest");
  if (Error error = readEntryPoints(binary, *manifest))
    return error;
  return std::move(*manifest);
}

} // namespace lanewise
