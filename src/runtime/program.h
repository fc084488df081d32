#pragma once

#include "runtime/context.h"
#include "runtime/support/function_ref.h"

#include <mutex>

namespace lanewise {

class Program : public Object<_cl_program, ObjectKind::Program, CL_INVALID_PROGRAM> {
public:
  using Code = std::shared_ptr<const ProgramCode>;
  using Devices = std::span<const Ref<Device>>;

  struct Source {
    Language language;
    Bytes content;
  };

  /// Each device has its own.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    /// From the last build if that succeeded, or from the binary that made the program.
    Code code;
    Ref<Executable> executable;
  };

  /// A device to build for, and the code to start from if there is no source.
  struct Target {
    Device *device;
    std::vector<Code> inputs;
  };

  /// Keeps the program from being built again. Throws if it has no executable.
  class KernelUse {
  public:
    explicit KernelUse(Program &program);
    KernelUse(const KernelUse &) = delete;
    KernelUse &operator=(const KernelUse &) = delete;
    ~KernelUse();

    Program &program() const { return *program_; }

  private:
    Ref<Program> program_;
  };

  /// Has a source, or a binary for each device, or neither if it is to be linked.
  Program(Context &context, std::vector<Ref<Device>> devices, std::optional<Source> source,
          std::vector<Code> binaries = {});

  Context &context() const { return *context_; }
  const std::vector<Ref<Device>> &devices() const { return devices_; }
  bool has(const Device &device) const { return numberOf(device) != devices_.size(); }
  const std::optional<Source> &source() const { return source_; }
  /// A copy, since another thread may be building.
  Build buildFor(const Device &device) const;
  Ref<Executable> executableFor(const Device &device) const;
  /// Empty if there is no code.
  std::shared_ptr<const Bytes> binaryFor(const Device &device) const;
  /// Of any device. Throws CL_INVALID_PROGRAM_EXECUTABLE if none has an executable.
  std::vector<std::string> kernelNames() const;

  void setConstant(SpecialisationConstant constant);

  // These return the worst outcome. They throw CL_INVALID_OPERATION if the program has kernels or
  // is being built for one of the devices.
  Outcome build(Devices devices, const std::string &options);
  Outcome compile(Devices devices, const std::string &options, const std::vector<Header> &headers);
  Outcome link(std::span<const Target> targets, const std::string &options);

private:
  struct Slot {
    Build build;
    Code loaded;
    mutable std::shared_ptr<const Bytes> binary;
  };

  size_t numberOf(const Device &device) const;
  /// A device with no build of its own uses that of its parent or of another part of it.
  const Slot &slotServing(const Device &device) const;
  void requireExecutable() const;
  std::vector<Target> targetsFor(Devices devices) const;
  Outcome runBuilds(std::span<const Target> targets, const std::string &options,
                    FunctionRef<Reply(const Target &)> produce);
  Reply compileSource(const Device &device, const std::string &options, std::vector<Header> headers,
                      BinaryKind output);

  Ref<Context> context_;
  std::vector<Ref<Device>> devices_;
  std::optional<Source> source_;

  mutable std::mutex mutex_;
  /// One for each device.
  std::vector<Slot> slots_;
  std::vector<SpecialisationConstant> constants_;
  uint32_t kernelCount_ = 0;
};

} // namespace lanewise
