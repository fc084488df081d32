#include "cli/run/session.h"

#include "abi/program_binary.h"
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/run/fences.h"
#include "cli/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>

namespace lanewise::cli {
namespace {

cl_image_format formatOf(const Array &pixels, bool integers) {
  constexpr std::array<cl_channel_order, 4> kOrders{CL_R, CL_RG, CL_RGB, CL_RGBA};
  using BySize = std::array<cl_channel_type, 3>;
  const BySize floats{0, CL_HALF_FLOAT, CL_FLOAT};
  const BySize naturals = integers ? BySize{CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32}
                                   : BySize{CL_UNORM_INT8, CL_UNORM_INT16, CL_UNSIGNED_INT32};
  const BySize wholes = integers ? BySize{CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32}
                                 : BySize{CL_SNORM_INT8, CL_SNORM_INT16, CL_SIGNED_INT32};
  const auto [kind, bytes] = pixels.type;
  const BySize &types = kind == 'f' ? floats : kind == 'u' ? naturals : wholes;
  return {kOrders[pixels.shape.back() - 1], types[bytes / 2]};
}

/// Width first; numpy's shapes have it last, before the channels.
std::array<size_t, 3> regionOf(const Array &pixels) {
  std::array<size_t, 3> region{1, 1, 1};
  std::copy(pixels.shape.rbegin() + 1, pixels.shape.rend(), region.begin());
  return region;
}

cl_image_desc describeImage(ImageShape shape, const std::array<size_t, 3> &region) {
  constexpr std::array<cl_mem_object_type, 7> kTypes{0,
                                                     CL_MEM_OBJECT_IMAGE1D,
                                                     CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                                     CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                                     CL_MEM_OBJECT_IMAGE2D,
                                                     CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                                     CL_MEM_OBJECT_IMAGE3D};
  return {.image_type = kTypes[static_cast<size_t>(shape)],
          .image_width = region[0],
          .image_height = region[1],
          .image_depth = region[2],
          .image_array_size = region[axisCount(shape) - 1]};
}

const size_t *orNull(const std::vector<uint64_t> &sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

} // namespace

Session::Session(cl_device_id device, const ProgramImage &image, const KernelManifest &kernel,
                 std::vector<Binding> &bindings, bool fenced)
    : device_(device), manifest_(kernel), bindings_(bindings), fenced_(fenced),
      memories_(bindings.size()) {
  cl_int status = CL_SUCCESS;
  context_ = own(driver().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status),
                 driver().clReleaseContext);
  check(status, "create a context");
  queue_ = own(driver().clCreateCommandQueue(context_, device, 0, &status),
               driver().clReleaseCommandQueue);
  check(status, "create a queue");

  const Bytes binary = writeProgramBinary(image);
  const uint8_t *start = binary.data();
  const size_t size = binary.size();
  cl_program program =
      own(driver().clCreateProgramWithBinary(context_, 1, &device, &size, &start, nullptr, &status),
          driver().clReleaseProgram);
  check(status, "load the program");
  check(driver().clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "load the program");
  kernel_ =
      own(driver().clCreateKernel(program, kernel.name.c_str(), &status), driver().clReleaseKernel);
  check(status, "load the kernel");
  for (cl_uint index = 0; index < bindings.size(); ++index)
    setArgument(index);
}

void Session::setArgument(cl_uint index) {
  const Binding &binding = bindings_[index];
  const ArgumentKind kind = binding.argument.kind;
  const std::string action = fmt::format("set argument '{}'", binding.argument.name);
  const auto set = [&](size_t size, const void *value) {
    check(driver().clSetKernelArg(kernel_, index, size, value), action);
  };
  if (binding.isMemory()) {
    if (!binding.array.data.empty()) {
      memories_[index] = kind == ArgumentKind::Image ? createImage(binding) : createBuffer(binding);
      copy(index, Direction::ToDevice);
    }
    set(sizeof(cl_mem), &memories_[index]);
  } else if (kind == ArgumentKind::Sampler) {
    const auto [normalised, addressing, filter] = binding.sampler;
    cl_int status = CL_SUCCESS;
    cl_sampler sampler =
        own(driver().clCreateSampler(context_, normalised, addressing, filter, &status),
            driver().clReleaseSampler);
    check(status, action);
    set(sizeof(cl_sampler), &sampler);
  } else if (kind == ArgumentKind::LocalPointer) {
    set(binding.localBytes, nullptr);
  } else {
    set(binding.array.data.size(), binding.array.data.data());
  }
}

cl_mem Session::createBuffer(const Binding &binding) {
  cl_int status = CL_SUCCESS;
  const size_t bytes = binding.array.data.size();
  void *memory = fenced_ ? allocateFenced(binding.argument.name, bytes) : nullptr;
  cl_mem buffer =
      driver().clCreateBuffer(context_, memory ? CL_MEM_USE_HOST_PTR : 0, bytes, memory, &status);
  check(status, fmt::format("make a buffer for argument '{}'", binding.argument.name));
  return own(buffer, driver().clReleaseMemObject);
}

cl_mem Session::createImage(const Binding &binding) {
  const cl_image_format format = formatOf(binding.array, binding.holdsIntegers);
  cl_image_desc description = describeImage(binding.argument.imageShape, regionOf(binding.array));
  if (binding.argument.imageShape == ImageShape::LineBuffer)
    description.buffer = createBuffer(binding);
  cl_int status = CL_SUCCESS;
  cl_mem image = driver().clCreateImage(context_, 0, &format, &description, nullptr, &status);
  if (status == CL_INVALID_IMAGE_SIZE)
    throw Error(fmt::format("argument '{}' is larger than an image may be", binding.argument.name));
  check(status, fmt::format("make an image for argument '{}'", binding.argument.name));
  return own(image, driver().clReleaseMemObject);
}

void Session::copy(size_t index, Direction direction) {
  Array &array = bindings_[index].array;
  const auto call = [&](auto write, auto read, auto... place) {
    const auto invoke = [&](auto function) {
      return function(queue_, memories_[index], CL_TRUE, place..., array.data.data(), 0, nullptr,
                      nullptr);
    };
    check(direction == Direction::ToDevice ? invoke(write) : invoke(read), "copy an argument");
  };
  constexpr std::array<size_t, 3> kOrigin{};
  if (bindings_[index].argument.kind == ArgumentKind::Image)
    call(driver().clEnqueueWriteImage, driver().clEnqueueReadImage, kOrigin.data(),
         regionOf(array).data(), 0, 0);
  else
    call(driver().clEnqueueWriteBuffer, driver().clEnqueueReadBuffer, 0, array.data.size());
}

void Session::validate(const Range &range) const {
  const auto &[global, local, offset] = range;
  if (const auto most = deviceInfo<size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE);
      byteCount(local, 1) > most)
    throw UsageError(fmt::format("--local {} is more than the {} work-items that a group may have",
                                 fmt::join(local, ","), most));
  for (size_t axis = 0; axis < local.size(); ++axis)
    if (manifest_.requiresUniformGroups && global[axis] % local[axis] != 0)
      throw UsageError(fmt::format("--global {} is no multiple of the local size {}; "
                                   "-cl-std=CL3.0 allows that",
                                   fmt::join(global, ","), fmt::join(local, ",")));
  uint64_t localBytes = manifest_.localBytes;
  for (const Binding &binding : bindings_)
    localBytes += binding.localBytes;
  if (const auto most = deviceInfo<cl_ulong>(device_, CL_DEVICE_LOCAL_MEM_SIZE); localBytes > most)
    throw UsageError(fmt::format("the kernel needs {} of local memory, and the device has {}",
                                 formatBytes(localBytes), formatBytes(most)));
}

double Session::launch(const Range &range) {
  validate(range);
  for (size_t index = 0; hasRun_ && index < bindings_.size(); ++index)
    if (memories_[index] && bindings_[index].argument.isWritten)
      copy(index, Direction::ToDevice);
  hasRun_ = true;

  const auto start = std::chrono::steady_clock::now();
  cl_event event = nullptr;
  check(driver().clEnqueueNDRangeKernel(queue_, kernel_, range.global.size(), orNull(range.offset),
                                        range.global.data(), orNull(range.local), 0, nullptr,
                                        &event),
        "launch " + manifest_.name);
  const cl_int status = driver().clWaitForEvents(1, &event);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  driver().clReleaseEvent(event);
  if (status != CL_SUCCESS)
    throw Error(fmt::format("the launch of {} failed", manifest_.name));
  return time.count();
}

void Session::readResults() {
  for (size_t index = 0; index < bindings_.size(); ++index)
    if (memories_[index])
      copy(index, Direction::FromDevice);
}

} // namespace lanewise::cli
