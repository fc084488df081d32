#include "runtime/cpu/check/fault.h"

#include "abi/schema.h"

#include <fmt/format.h>

namespace lanewise {
namespace {

std::string placeOf(const CheckSite &site) {
  return site.line == 0 ? "an unknown line" : fmt::format("{}:{}", site.file, site.line);
}

std::string workItem(const Fault::Party &party) {
  return fmt::format("work-item ({}, {}, {})", party.globalId[0], party.globalId[1],
                     party.globalId[2]);
}

const char *verbOf(const CheckSite &site) {
  if (site.kind == CheckSite::Kind::Read)
    return "reads";
  return site.kind == CheckSite::Kind::Write ? "writes" : "atomically updates";
}

struct Object {
  std::string description;
  ArgumentBounds bounds;
};

Object objectOf(uint32_t number, const KernelManifest &kernel, const CheckTable &table,
                std::span<const ArgumentBounds> bounds,
                std::span<const ArgumentBounds> allocations) {
  if (number >= kFirstAllocation) {
    const ArgumentBounds &block = allocations[number - kFirstAllocation];
    return {fmt::format("the allocation at {:#x}", block.start), block};
  }
  if (number < bounds.size())
    return {fmt::format("argument '{}'", kernel.arguments[number].name), bounds[number]};
  const CheckedVariable &variable = table.variables.at(number - bounds.size());
  const char *space = schema::names(AddressSpace{})[static_cast<size_t>(variable.addressSpace)];
  return {variable.name.empty() ? fmt::format("a {} object", space)
                                : fmt::format("{} variable '{}'", space, variable.name),
          {.readableBytes = variable.bytes}};
}

std::string describeAccess(const Fault &fault, const Object &object, const CheckTable &table) {
  const ArgumentBounds &bounds = object.bounds;
  const std::string access = fmt::format(
      "at offset {} of {}", static_cast<int64_t>(fault.offset - bounds.offset), object.description);
  if (fault.rival) {
    const CheckSite &site = table.sites.at(fault.rival->site);
    return fmt::format("{}, which {} {} at {} with no barrier between them", access,
                       workItem(*fault.rival), verbOf(site), placeOf(site));
  }
  if (bounds.readableBytes == 0)
    return access + ", which is null";
  if (fault.offset < bounds.readableBytes && fault.bytes <= bounds.readableBytes - fault.offset)
    return access + ", which is read-only";
  if (bounds.offset != 0)
    return fmt::format("{}, which points {} bytes into an allocation of {}", access, bounds.offset,
                       bounds.readableBytes);
  return fmt::format("{}, which has {} bytes", access, bounds.readableBytes);
}

} // namespace

std::string describeFault(const Fault &fault, const KernelManifest &kernel, const CheckTable &table,
                          std::span<const ArgumentBounds> bounds,
                          std::span<const ArgumentBounds> allocations) {
  const CheckSite &site = table.sites.at(fault.culprit.site);
  const std::string who =
      fmt::format("kernel '{}' at {}: {}", kernel.name, placeOf(site), workItem(fault.culprit));
  if (site.kind == CheckSite::Kind::Barrier)
    return who + " reaches a barrier that other work-items of its group do not";
  const std::string where =
      fault.object == kUnknownObject
          ? "through a null or undefined pointer"
          : describeAccess(fault, objectOf(fault.object, kernel, table, bounds, allocations),
                           table);
  return fmt::format("{} {} {} byte{} {}", who, verbOf(site), fault.bytes,
                     fault.bytes == 1 ? "" : "s", where);
}

} // namespace lanewise
