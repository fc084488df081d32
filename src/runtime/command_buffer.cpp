#include "runtime/command_buffer.h"

#include "runtime/support/error.h"

#include <algorithm>

namespace lanewise {

CommandBuffer::State CommandBuffer::lockedState() const {
  if (!isFinal_)
    return State::Recording;
  return sequence_ || std::ranges::all_of(commands_, &Ref<Command>::get) ? State::Executable
                                                                         : State::LacksArguments;
}

CommandBuffer::State CommandBuffer::state() const {
  const std::lock_guard guard(mutex_);
  return lockedState();
}

uint32_t CommandBuffer::size() const {
  const std::lock_guard guard(mutex_);
  return commands_.size();
}

MutableLaunch::State CommandBuffer::stateOf(const MutableLaunch &launch) const {
  const std::lock_guard guard(mutex_);
  return launch.state;
}

uint32_t CommandBuffer::record(Ref<Command> command, Ref<MutableLaunch> launch) {
  const std::lock_guard guard(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION);
  if (launch) {
    launch->position = commands_.size();
    launches_.push_back(std::move(launch));
  }
  commands_.push_back(std::move(command));
  return commands_.size() - 1;
}

void CommandBuffer::finalise() {
  const std::lock_guard guard(mutex_);
  require(!std::exchange(isFinal_, true), CL_INVALID_OPERATION);
}

void CommandBuffer::apply(std::span<Update> updates) {
  // The old commands go after the lock, since the host hears of the end of their memory objects.
  Ref<Command> old;
  const std::lock_guard guard(mutex_);
  require(isFinal_, CL_INVALID_OPERATION);
  std::swap(sequence_, old);
  for (Update &update : updates) {
    update.launch->state = std::move(update.state);
    std::swap(commands_[update.launch->position], update.command);
  }
}

Ref<Command> CommandBuffer::replay() {
  const std::lock_guard guard(mutex_);
  require(lockedState() == State::Executable, CL_INVALID_OPERATION);
  if (!sequence_)
    sequence_ = makeSequence(commands_);
  return sequence_;
}

} // namespace lanewise
