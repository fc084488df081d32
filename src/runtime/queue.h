#pragma once

#include "runtime/context.h"

namespace lanewise {

class Job;

class Queue : public Object<_cl_command_queue, ObjectKind::Queue, CL_INVALID_COMMAND_QUEUE> {
public:
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context &context, Device &device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> propertyList)
      : context_(context), device_(device), properties_(properties),
        propertyList_(std::move(propertyList)) {}

  Context &context() const { return *context_; }
  Device &device() const { return *device_; }
  cl_command_queue_properties properties() const { return properties_; }
  void setProperties(cl_command_queue_properties properties) { properties_ = properties; }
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
};

} // namespace lanewise
