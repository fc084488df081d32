#include "icd/device.h"

#include "icd/backends.h"
#include "icd/common/entry.h"
#include "runtime/support/clock.h"

using namespace lanewise;

namespace {

struct Partition {
  std::vector<uint32_t> sizes;
  std::vector<cl_device_partition_property> properties;
};

/// The widest first.
constexpr std::pair<cl_device_affinity_domain, AffinityDomain> kDomains[] = {
    {CL_DEVICE_AFFINITY_DOMAIN_NUMA, AffinityDomain::Node},
    {CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, AffinityDomain::LastCache},
};

const std::vector<Ref<Device>> &rootDevices() {
  static const auto &devices = *new std::vector([] {
    std::vector<Ref<Device>> made;
    for (std::unique_ptr<Backend> &backend : makeBackends())
      made.push_back(make<Device>(std::move(backend)));
    return made;
  }());
  return devices;
}

Partition partitionByDomain(const Device &device, cl_device_affinity_domain wanted) {
  for (const auto [name, kind] : kDomains)
    if (wanted == name || wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
      if (std::vector<uint32_t> sizes = device.backend().unitsBy(kind); sizes.size() > 1)
        return {std::move(sizes),
                {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                 static_cast<cl_device_partition_property>(name), 0}};
  fail(CL_INVALID_VALUE);
}

Partition readPartition(const Device &device, const cl_device_partition_property *list) {
  require(list && isPartitionable(device), CL_INVALID_VALUE);
  uint32_t units = device.capabilities().computeUnits;
  if (list[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
    return partitionByDomain(device, list[1]);
  if (list[0] == CL_DEVICE_PARTITION_EQUALLY) {
    require(list[1] > 0 && list[2] == 0, CL_INVALID_VALUE);
    require(list[1] <= units, CL_INVALID_DEVICE_PARTITION_COUNT);
    require(list[1] < units, CL_DEVICE_PARTITION_FAILED);
    return {std::vector<uint32_t>(units / list[1], list[1]), {list, list + 3}};
  }
  require(list[0] == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE);
  Partition partition;
  const cl_device_partition_property *next = list + 1;
  for (; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++next) {
    require(*next > 0 && *next <= units, CL_INVALID_DEVICE_PARTITION_COUNT);
    partition.sizes.push_back(*next);
    units -= *next;
  }
  require(!partition.sizes.empty(), CL_INVALID_DEVICE_PARTITION_COUNT);
  partition.properties.assign(list, next + 1);
  partition.properties.push_back(0);
  return partition;
}

} // namespace

std::vector<Ref<Device>> lanewise::devicesOfType(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                    CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                    CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0),
          CL_INVALID_DEVICE_TYPE);
  std::vector<Ref<Device>> devices;
  for (const Ref<Device> &device : rootDevices()) {
    const bool isDefault = device.get() == rootDevices()[0].get();
    if ((type & (device->capabilities().type | (isDefault ? CL_DEVICE_TYPE_DEFAULT : 0))) != 0)
      devices.push_back(device);
  }
  return devices;
}

cl_device_affinity_domain lanewise::affinityDomainsOf(const Device &device) {
  cl_device_affinity_domain domains = 0;
  for (const auto [name, kind] : kDomains)
    if (device.backend().unitsBy(kind).size() > 1)
      domains |= name | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  return domains;
}

bool lanewise::isPartitionable(const Device &device) {
  return device.capabilities().computeUnits > 1 && device.backend().part(0, 1);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
  return guarded([&] {
    if (platform)
      unwrap<Platform>(platform);
    const std::vector<cl_device_id> found = handlesOf(devicesOfType(type));
    require(devices ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    if (count)
      *count = found.size();
    require(!found.empty(), CL_DEVICE_NOT_FOUND);
    if (devices)
      std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), devices);
  });
}

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties,
                          cl_uint capacity, cl_device_id *devices, cl_uint *count) {
  return guarded([&] {
    Device &parent = unwrap<Device>(handle);
    const Partition partition = readPartition(parent, properties);
    require(!devices || capacity >= partition.sizes.size(), CL_INVALID_VALUE);
    if (count)
      *count = partition.sizes.size();
    if (!devices)
      return;
    uint32_t first = 0;
    for (const uint32_t size : partition.sizes) {
      *devices++ =
          make<Device>(parent.backend().part(first, size), &parent, partition.properties).leak();
      first += size;
    }
  });
}

cl_int clRetainDevice(cl_device_id handle) {
  return guarded([&] {
    if (Device &device = unwrap<Device>(handle); device.parent())
      device.retain();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return guarded([&] {
    if (Device &device = unwrap<Device>(handle); device.parent())
      device.release();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *deviceTime, cl_ulong *hostTime) {
  return guarded([&] {
    unwrap<Device>(device);
    require(deviceTime && hostTime, CL_INVALID_VALUE);
    *deviceTime = *hostTime = now();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *hostTime) {
  cl_ulong deviceTime = 0;
  return clGetDeviceAndHostTimer(device, &deviceTime, hostTime);
}
