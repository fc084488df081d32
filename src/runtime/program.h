#pragma once

#include "runtime/cpu/executable.h"

namespace lanewise {

/// A program has one build, which serves all its devices, since they are all the same CPU.
class Program : public Object<_cl_program, ObjectKind::Program, CL_INVALID_PROGRAM> {
public:
  struct Source {
    Language language;
    Bytes content;
  };

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    /// From the last build if that succeeded, or from the binary that made the program.
    std::shared_ptr<const ProgramCode> code;
    Ref<Executable> executable;
  };

  /// Has neither source nor binary if it is to be linked.
  Program(Context &context, std::vector<Ref<Device>> devices, std::optional<Source> source,
          std::optional<ProgramImage> binary);

  Context &context() const { return *context_; }
  const std::vector<Ref<Device>> &devices() const { return devices_; }
  bool has(const Device &device) const;
  const std::optional<Source> &source() const { return source_; }
  /// A copy, since another thread may be building.
  Build lastBuild() const;
  /// Empty if there is no code.
  std::shared_ptr<const Bytes> binary() const;

  void setConstant(SpecialisationConstant constant);

  // These throw CL_INVALID_OPERATION if the program has kernels or is being built.
  Outcome build(const std::string &options);
  Outcome compile(const std::string &options, std::vector<Header> headers);
  Outcome link(const std::string &options, std::vector<Bytes> bitcodes);

  /// Counts a kernel object in, and returns the code that it may use. Throws if there is none.
  Ref<Executable> attachKernel();
  void detachKernel();

private:
  Outcome runBuild(const std::string &options, FunctionRef<Reply()> produce);
  Reply compileSource(const std::string &options, std::vector<Header> headers, BinaryKind output);
  Reply finishBinary() const;

  Ref<Context> context_;
  std::vector<Ref<Device>> devices_;
  std::optional<Source> source_;
  std::shared_ptr<const ProgramCode> loaded_;

  mutable std::mutex mutex_;
  Build build_;
  mutable std::shared_ptr<const Bytes> binary_;
  std::vector<SpecialisationConstant> constants_;
  uint32_t kernelCount_ = 0;
};

} // namespace lanewise
