#pragma once

#include "abi/messages.h"
#include "runtime/support/clock.h"
#include "runtime/support/files.h"

#include <atomic>

#include <sys/types.h>

namespace lanewise {

enum class Priority : uint8_t {
  Normal,
  /// Takes only the processor time that nothing else wants.
  Idle,
};

/// One running compiler program, and the socket to it.
class CompilerProcess {
public:
  CompilerProcess() = default;
  CompilerProcess(const CompilerProcess &) = delete;
  CompilerProcess &operator=(const CompilerProcess &) = delete;
  ~CompilerProcess() { stop(); }

  bool isRunning() const { return pid_ != 0; }
  /// The processor time that it has had. Any thread may ask.
  Nanoseconds timeUsed() const;
  /// Returns zero or an errno value.
  int start(const std::string &program, Priority priority);
  /// Empty if the process ends, or `deadline` passes, before it has answered.
  std::optional<Bytes> exchange(const Bytes &request, Nanoseconds deadline);
  /// Ends the process. Returns what is known of a death of its own, and its last output.
  std::string stop();
  /// Lets go of a process that belongs to the parent of this fork.
  void disown();

private:
  bool awaitSocket(short events, Nanoseconds deadline) const;
  bool send(std::span<const uint8_t> bytes, Nanoseconds deadline) const;
  bool receive(std::span<uint8_t> bytes, Nanoseconds deadline) const;

  std::atomic<pid_t> pid_ = 0;
  KeptDescriptor socket_;
  KeptDescriptor errorOutput_;
};

} // namespace lanewise
