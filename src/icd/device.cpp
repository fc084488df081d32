#include "runtime/device.h"

#include "icd/entry.h"
#include "runtime/support/clock.h"

using namespace lanewise;

namespace {

struct Partition {
  std::vector<uint32_t> sizes;
  std::vector<cl_device_partition_property> properties;
};

Partition readPartition(const cl_device_partition_property *list, uint32_t units) {
  require(list && units > 1, CL_INVALID_VALUE);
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

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
  constexpr cl_device_type kOurs = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU;
  constexpr cl_device_type kKnown =
      kOurs | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  return guarded([&] {
    if (platform)
      unwrap<Platform>(platform);
    require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0),
            CL_INVALID_DEVICE_TYPE);
    require(devices ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    const bool matches = (type & kOurs) != 0;
    if (count)
      *count = matches ? 1 : 0;
    require(matches, CL_DEVICE_NOT_FOUND);
    if (devices)
      devices[0] = &Device::root();
  });
}

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties,
                          cl_uint capacity, cl_device_id *devices, cl_uint *count) {
  return guarded([&] {
    Device &parent = unwrap<Device>(handle);
    const Partition partition = readPartition(properties, parent.seats().count);
    require(!devices || capacity >= partition.sizes.size(), CL_INVALID_VALUE);
    if (count)
      *count = partition.sizes.size();
    if (!devices)
      return;
    uint32_t first = parent.seats().first;
    for (const uint32_t size : partition.sizes) {
      *devices++ = make<Device>(&parent, SeatRange{first, size}, partition.properties).leak();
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
