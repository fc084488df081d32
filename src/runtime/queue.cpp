#include "runtime/queue.h"

#include "runtime/support/locks.h"

namespace lanewise {

Queue::Queue(Context &context, Device &device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> propertyList)
    : context_(context), device_(device), properties_(properties),
      propertyList_(std::move(propertyList)) {
  const Guard guard = hold(Lock::Schedule);
  context.queues_.push_back(this);
}

Queue::~Queue() {
  const Guard guard = hold(Lock::Schedule);
  std::erase(context_->queues_, this);
}

Ref<Queue> Queue::defaultOn(const Context &context, const Device &device) {
  const Guard guard = hold(Lock::Schedule);
  for (Queue *queue : context.queues_)
    if (queue->isDefault_ && &queue->device() == &device && queue->retainUnlessDying())
      return Ref<Queue>::adopt(queue);
  return nullptr;
}

void Queue::becomeDefault() {
  const Guard guard = hold(Lock::Schedule);
  for (Queue *queue : context_->queues_)
    if (&queue->device() == &device())
      queue->isDefault_ = queue == this;
}

} // namespace lanewise
