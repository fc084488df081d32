// cl_khr_command_buffer. Commands replay in the order in which they were recorded, which satisfies
// all sync points, since those can only name earlier commands.
#pragma once

#include "runtime/command.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"

namespace lanewise {

inline constexpr cl_int kInvalidCommandBuffer = -1138;
inline constexpr cl_int kInvalidMutableCommand = -1141;

class CommandBuffer;

/// A launch that the host may describe anew.
struct MutableLaunch
    : Object<_cl_mutable_command_khr, ObjectKind::MutableLaunch, kInvalidMutableCommand> {
  /// What an update replaces.
  struct State {
    Arguments arguments;
    /// As the host gave it.
    NDRange range;
  };

  MutableLaunch(CommandBuffer &owner, Kernel &kernel, const NDRange &range)
      : owner(owner), kernel(kernel), state{kernel.arguments(), range} {}

  CommandBuffer &owner;
  Ref<Kernel> kernel;
  State state;
  uint32_t position = 0;
  cl_bitfield updatableFields = 0;
  std::vector<cl_properties> properties;
};

class CommandBuffer
    : public Object<_cl_command_buffer_khr, ObjectKind::CommandBuffer, kInvalidCommandBuffer> {
public:
  /// Numbered as in the API.
  enum class State : uint8_t { Recording, Executable, LacksArguments };

  struct Options {
    bool isMutable = false;
    bool needsLocalSizes = false;
    /// As the host gave them.
    std::vector<cl_properties> properties;
  };

  /// A launch's new description. The command is null while it lacks arguments.
  struct Update {
    MutableLaunch *launch;
    MutableLaunch::State state;
    Ref<Command> command;
  };

  CommandBuffer(Queue &queue, Options options) : queue_(queue), options_(std::move(options)) {}

  Queue &queue() const { return *queue_; }
  const Options &options() const { return options_; }
  State state() const;
  uint32_t size() const;
  /// A copy, since another thread may be updating the launch.
  MutableLaunch::State stateOf(const MutableLaunch &launch) const;

  // These throw CL_INVALID_OPERATION in the wrong state.

  /// Returns the command's position. Only that of a `launch` that lacks arguments may be null.
  uint32_t record(Ref<Command> command, Ref<MutableLaunch> launch = nullptr);
  void finalise();
  /// Replays that have been enqueued keep the old commands.
  void apply(std::span<Update> updates);
  Ref<Command> replay();

private:
  State lockedState() const;

  Ref<Queue> queue_;
  Options options_;

  mutable std::mutex mutex_;
  bool isFinal_ = false;
  std::vector<Ref<Command>> commands_;
  std::vector<Ref<MutableLaunch>> launches_;
  /// All commands as one. Null until it is needed.
  Ref<Command> sequence_;
};

} // namespace lanewise
