// From `name=VALUE` words to the values of a kernel's arguments.
#pragma once

#include "abi/manifest.h"
#include "cli/run/array.h"
#include "runtime/support/opencl.h"

namespace lanewise::cli {

struct Sampler {
  bool normalised = false;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP_TO_EDGE;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

struct Binding {
  Argument argument;
  /// A value, or the contents of a buffer or an image. Empty for a null pointer. An image's last
  /// axis is its channels.
  Array array;
  /// The length of the user's last axis, if it was padded to four; else zero.
  uint64_t unpaddedLength = 0;
  /// For an image of 8 or 16 bits: it holds integers, and not values from 0 to 1.
  bool holdsIntegers = false;
  uint64_t localBytes = 0;
  Sampler sampler;

  bool isMemory() const {
    return argument.kind == ArgumentKind::Pointer || argument.kind == ArgumentKind::Image;
  }
};

struct BindingRules {
  uint64_t maxBytes = 0;
  /// Binding::holdsIntegers, for an image whose use in the kernel does not tell.
  bool integerImages = false;
};

/// Splits `name=text` and finds the argument of that name, or throws UsageError.
std::pair<size_t, std::string> parseAssignment(const KernelManifest &kernel,
                                               const std::string &word);

/// One binding for each argument. A mistake throws an Error that names the argument, what it takes
/// and what it was given.
std::vector<Binding> bindArguments(const KernelManifest &kernel,
                                   const std::vector<std::string> &words,
                                   const BindingRules &rules);

/// The contents in the shape that the user gave.
Array resultOf(const Binding &binding);

/// The same with only the channels that a PNG file should have.
Array pictureOf(const Binding &binding);

/// The argument as the source declares it.
std::string declaration(const Argument &argument);

/// How many lengths give an image's size.
size_t axisCount(ImageShape shape);

} // namespace lanewise::cli
