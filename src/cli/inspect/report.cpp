#include "cli/inspect/report.h"

#include "abi/amd_registers.h"
#include "abi/manifest_io.h"
#include "abi/schema.h"
#include "cli/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;

template <typename Enum> const char *nameOf(Enum value) {
  return schema::names(value)[static_cast<size_t>(value)];
}

struct DecodedRegister {
  std::string_view name = "UNKNOWN";
  std::vector<std::pair<std::string_view, uint32_t>> fields;
};

DecodedRegister decode(RegisterValue setting, const TargetInfo &target) {
  DecodedRegister decoded;
  if (const amd::RegisterInfo *info = amd::findRegister(setting.address)) {
    decoded.name = info->name;
    for (const amd::Field &field : info->fields)
      if (field.existsIn(target.generation))
        decoded.fields.emplace_back(field.name, field.get(setting.value));
  }
  return decoded;
}

Json registersAsJson(const std::vector<RegisterValue> &settings, const TargetInfo &target) {
  Json list = Json::array();
  for (const RegisterValue setting : settings) {
    const DecodedRegister decoded = decode(setting, target);
    Json fields = Json::object();
    for (const auto &[name, value] : decoded.fields)
      fields[std::string(name)] = value;
    list.push_back({{"name", decoded.name},
                    {"address", setting.address},
                    {"value", setting.value},
                    {"fields", fields}});
  }
  return list;
}

class TextReport {
public:
  explicit TextReport(const Inspection &inspection) : inspection_(inspection) {}

  std::string write() {
    const ProgramManifest &manifest = inspection_.manifest;
    line("target {}", manifest.target);
    if (manifest.variableBytes != 0)
      line("program-scope variables: {} bytes", manifest.variableBytes);
    for (const KernelManifest &kernel : manifest.kernels)
      if (kernel.name != kVariableInitialiser)
        writeRecord(kernel);
    if (!manifest.printfFormats.empty())
      text_ += "\nprintf table\n";
    for (const PrintfFormat &format : manifest.printfFormats)
      line("  {:#010x}  {:?}  operand bytes {}", format.id, format.text, format.argumentSizes);
    return std::move(text_);
  }

private:
  template <typename... Values> void line(fmt::string_view format, const Values &...values) {
    text_ += printable(fmt::vformat(format, fmt::make_format_args(values...))) + '\n';
  }

  template <typename Value> void row(std::string_view label, const Value &value) {
    line("  {:20}{}", label, value);
  }

  void figure(std::string_view label, std::optional<uint64_t> value, std::string_view unit = "") {
    if (value)
      row(label, fmt::format("{}{}", *value, unit));
  }

  static std::vector<std::string_view>
  namesOfSet(std::initializer_list<std::pair<std::string_view, bool>> flags) {
    std::vector<std::string_view> names;
    for (const auto &[name, isSet] : flags)
      if (isSet)
        names.push_back(name);
    return names;
  }

  void writeRecord(const KernelManifest &kernel) {
    const char *kind = kernel.isKernel ? "kernel" : kernel.gpu ? "shader" : "function";
    line("");
    line("{} {} (id {})", kind, kernel.name, kernel.id);
    if (kernel.isKernel || kernel.gpu) {
      writeProperties(kernel);
      writeArguments(kernel);
    }
    writeImplicitArguments(kernel);
    if (kernel.gpu)
      writeUsage(*kernel.gpu);
    if (const auto found = inspection_.dispatchRegisters.find(kernel.name);
        found != inspection_.dispatchRegisters.end())
      writeRegisters("dispatch registers", found->second);
    else if (kernel.isKernel && !inspection_.dispatchRegisters.empty())
      row("dispatch registers", "none: the kernel cannot run in groups of that size");
  }

  void writeProperties(const KernelManifest &kernel) {
    const auto &[required, hint, vectorType, subGroupSize] = kernel.attributes;
    if (required)
      row("required size", fmt::join(*required, " x "));
    if (hint)
      row("size hint", fmt::join(*hint, " x "));
    if (!vectorType.empty())
      row("vector type hint", vectorType);
    if (subGroupSize)
      row("required sub-group", *subGroupSize);
    for (const auto &[label, mode] : {std::pair{"single precision", kernel.floatMode.f32},
                                      std::pair{"double precision", kernel.floatMode.f64}})
      row(label,
          fmt::format("rounding {}, denormals {}", nameOf(mode.rounding), nameOf(mode.denormals)));
    figure("local memory", kernel.localBytes, " bytes");
    figure("private memory", kernel.privateBytes, " bytes");
    figure("constant memory", kernel.constantBytes, " bytes");
    const auto traits = namesOfSet({{"needs uniform groups", kernel.requiresUniformGroups},
                                    {"uses sub-groups", kernel.usesSubGroups},
                                    {"expects lock step", kernel.expectsLockStep},
                                    {"enqueues kernels", kernel.usesDeviceQueue},
                                    {"uses the grid barrier", kernel.usesGridBarrier},
                                    {"uses the default resource", kernel.usesDefaultResource},
                                    {"writes memory", kernel.writesMemory},
                                    {"writes images", kernel.writesImages}});
    if (kernel.isKernel && !traits.empty())
      row("traits", fmt::join(traits, ", "));
  }

  void writeArguments(const KernelManifest &kernel) {
    if (kernel.isKernel)
      figure("argument block", kernel.argumentBlockBytes, " bytes");
    for (const Argument &argument : kernel.arguments) {
      std::string description = nameOf(argument.kind);
      if (argument.kind == ArgumentKind::Pointer)
        description += fmt::format(" to {}", nameOf(argument.addressSpace));
      if (argument.resourceId)
        description += fmt::format(", resource {}", *argument.resourceId);
      for (const std::string_view trait : namesOfSet({{"const", argument.isConst},
                                                      {"restrict", argument.isRestrict},
                                                      {"volatile", argument.isVolatile},
                                                      {"read", argument.isRead},
                                                      {"written", argument.isWritten}}))
        description += fmt::format(", {}", trait);
      line("    at {:<4} {:>3} bytes  {} {}: {}", argument.offset, argument.size, argument.typeName,
           argument.name, description);
    }
  }

  void writeImplicitArguments(const KernelManifest &kernel) {
    if (!kernel.implicitArguments.empty())
      line("  implicit arguments");
    for (const ImplicitArgument &argument : kernel.implicitArguments) {
      std::string name = nameOf(argument.value);
      if (argument.part != ImplicitPart::Whole)
        name += fmt::format(" ({})", nameOf(argument.part));
      if (argument.offset)
        line("    at {:<4} {}, in {}-byte integers", *argument.offset, name, argument.elementBytes);
      else if (!argument.registerName.empty())
        line("    in {}: {}", argument.registerName, name);
      else
        line("    {}", name);
    }
  }

  void writeUsage(const GpuUsage &usage) {
    figure("largest group", usage.maxGroupItems, " work-items");
    figure("wave width", usage.waveWidth);
    figure("scalar registers", usage.scalarRegisters);
    figure("vector registers", usage.vectorRegisters);
    figure("occupancy", usage.occupancy, " waves for each SIMD unit");
    figure("code", usage.codeBytes, " bytes");
    if (!usage.programRegisters.empty())
      writeRegisters("program registers", usage.programRegisters);
  }

  void writeRegisters(std::string_view heading, const std::vector<RegisterValue> &settings) {
    line("  {}", heading);
    for (const RegisterValue setting : settings) {
      const auto [name, fields] = decode(setting, inspection_.target);
      line(fields.empty() ? "    {} (0x{:X}) = {}" : "    {} (0x{:X}) = {:#010x}", name,
           setting.address, setting.value);
      for (const auto &[field, value] : fields)
        line("      {:18}{}", field, value);
    }
  }

  const Inspection &inspection_;
  std::string text_;
};

} // namespace

std::string inspectionAsText(const Inspection &inspection) {
  return TextReport(inspection).write();
}

std::string inspectionAsJson(const Inspection &inspection) {
  Json document = Json::parse(manifestToJson(inspection.manifest));
  auto record = document["kernels"].begin();
  for (const KernelManifest &kernel : inspection.manifest.kernels) {
    Json &gpu = (*record++)["gpu"];
    if (kernel.gpu)
      gpu["program_registers"] = registersAsJson(kernel.gpu->programRegisters, inspection.target);
    if (const auto found = inspection.dispatchRegisters.find(kernel.name);
        found != inspection.dispatchRegisters.end())
      gpu["dispatch_registers"] = registersAsJson(found->second, inspection.target);
  }
  return document.dump(2) + '\n';
}

} // namespace lanewise::cli
