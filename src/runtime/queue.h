#pragma once

#include "runtime/context.h"

namespace lanewise {

class Job;

/// What hosts may ask of a queue on the device. Its commands wait in ordinary memory.
inline constexpr uint32_t kPreferredDeviceQueueBytes = 1 << 20;
inline constexpr uint32_t kMaxDeviceQueueBytes = 256 << 20;

class Queue : public Object<_cl_command_queue, ObjectKind::Queue, CL_INVALID_COMMAND_QUEUE> {
public:
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context &context, Device &device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> propertyList);
  ~Queue() override;

  /// The queue that get_default_queue() gives kernels on `device`, or null.
  static Ref<Queue> defaultOn(const Context &context, const Device &device);
  void becomeDefault();

  Context &context() const { return *context_; }
  Device &device() const { return *device_; }
  cl_command_queue_properties properties() const { return properties_; }
  void setProperties(cl_command_queue_properties properties) { properties_ = properties; }
  /// Only kernels enqueue on it.
  bool isOnDevice() const { return (properties() & CL_QUEUE_ON_DEVICE) != 0; }
  /// As the host gave it.
  const std::vector<cl_queue_properties> &propertyList() const { return propertyList_; }

  /// A command has failed, and the host has no event left to learn it from.
  void noteUnseenFailure() { hasUnseenFailure_ = true; }
  /// True once after that, so that a blocking call does not pass off stale data as results.
  bool takeUnseenFailure() { return hasUnseenFailure_ && hasUnseenFailure_.exchange(false); }

  /// Batches of its commands' callbacks that are due and have not returned.
  std::atomic<int32_t> dueCallbacks = 0;

private:
  friend class Scheduler;

  Ref<Context> context_;
  Ref<Device> device_;
  std::atomic<cl_command_queue_properties> properties_;
  std::vector<cl_queue_properties> propertyList_;
  std::atomic<bool> hasUnseenFailure_ = false;

  // Under Lock::Schedule. These point only at unfinished commands.
  Job *newest_ = nullptr;
  Job *barrier_ = nullptr;
  uint64_t submissions_ = 0;
  bool isDefault_ = false;
};

} // namespace lanewise
