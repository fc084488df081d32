#include "cuda/program.h"

#include "abi/cpu_launch.h"
#include "abi/manifest_lines.h"
#include "runtime/host/printf_output.h"
#include "runtime/support/arithmetic.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace lanewise::cuda {
namespace {

// Enumerators of cuda.h.
constexpr int kErrorLogBuffer = 5;
constexpr int kErrorLogBufferBytes = 6;
constexpr int kMaxDynamicSharedBytes = 8;

constexpr uint32_t kPrintfBytes = 1 << 20;

Extent groupSizeOf(const KernelManifest &kernel, const NDRange &range) {
  std::optional<Extent> required;
  if (const auto &size = kernel.attributes.requiredGroupSize)
    required = {(*size)[0], (*size)[1], (*size)[2]};
  if (!range.local && !required)
    throw Error(fmt::format("'{}' needs a local size", kernel.name));
  const Extent local = range.local ? *range.local : *required;
  if (required && local != *required)
    throw Error(fmt::format("'{}' requires the local size {}", kernel.name, *required));
  for (int d = 0; d < 3; ++d)
    if (local[d] == 0 || local[d] > UINT32_MAX || range.global[d] / local[d] >= UINT32_MAX ||
        (kernel.requiresUniformGroups && range.global[d] % local[d] != 0))
      throw Error(fmt::format("'{}' cannot run a range of {} in groups of {}", kernel.name,
                              range.global, local));
  return local;
}

/// The argument block of one launch, and the buffers that it points to.
class Parameters {
public:
  Parameters(const KernelManifest &kernel, const NDRange &range,
             const std::vector<KernelArgument> &arguments)
      : kernel_(kernel), block_(kernel.argumentBlockBytes) {
    if (arguments.size() != kernel.arguments.size())
      throw Error(fmt::format("'{}' takes {} arguments, not {}", kernel.name,
                              kernel.arguments.size(), arguments.size()));
    for (size_t index = 0; index < arguments.size(); ++index)
      addExplicit(kernel.arguments[index], arguments[index]);
    for (const ImplicitArgument &argument : kernel.implicitArguments)
      if (argument.offset)
        addImplicit(argument, range);
  }

  void **pointers() { return pointers_.data(); }
  uint32_t sharedBytes() const { return sharedBytes_; }
  bool ownsBuffers() const { return printfBuffer_ || syncBuffer_; }

  std::string printed(std::span<const PrintfFormat> formats) const {
    if (!printfBuffer_)
      return "";
    const std::vector<uint8_t> bytes = printfBuffer_->read<uint8_t>();
    PrintfBufferHeader header;
    std::memcpy(&header, bytes.data(), sizeof header);
    return formatPrintfRecords(
        formats, std::span(bytes).subspan(sizeof header, std::min(header.used, kPrintfBytes)));
  }

private:
  void add(uint32_t offset, std::span<const std::byte> bytes) {
    if (offset + bytes.size() > block_.size())
      throw Error(fmt::format("the manifest of '{}' is damaged", kernel_.name));
    std::ranges::copy(bytes, block_.begin() + offset);
    pointers_.push_back(block_.data() + offset);
  }

  template <typename T> void addValue(uint32_t offset, const T &value) {
    add(offset, std::as_bytes(std::span(&value, 1)));
  }

  void addExplicit(const Argument &declared, const KernelArgument &given) {
    const bool isLocal = declared.kind == ArgumentKind::LocalPointer;
    const bool isBuffer =
        declared.kind == ArgumentKind::Pointer || declared.kind == ArgumentKind::Image;
    const auto *buffer = std::get_if<const Buffer *>(&given);
    const auto *local = std::get_if<LocalMemory>(&given);
    const auto *bytes = std::get_if<std::span<const std::byte>>(&given);
    if (isBuffer && buffer) {
      addValue(declared.offset, *buffer ? (*buffer)->address() : 0);
    } else if (isLocal && local) {
      const auto start = static_cast<uint32_t>(roundUp(sharedBytes_, kLaunchAlignment));
      addValue(declared.offset, start);
      sharedBytes_ = std::min<uint64_t>(uint64_t{start} + local->bytes, INT32_MAX);
    } else if (!isBuffer && !isLocal && bytes && bytes->size() == declared.size) {
      add(declared.offset, *bytes);
    } else {
      throw Error(fmt::format("argument '{}' of '{}' must have the type {}", declared.name,
                              kernel_.name, declared.typeName));
    }
  }

  void addImplicit(const ImplicitArgument &argument, const NDRange &range) {
    switch (argument.value) {
    case ImplicitValue::GlobalSize:
    case ImplicitValue::StageInSize:
      return addValue(*argument.offset, range.global);
    case ImplicitValue::GlobalOffset:
    case ImplicitValue::StageInOrigin:
      return addValue(*argument.offset, range.offset);
    case ImplicitValue::WorkDimensions:
      return addValue(*argument.offset, range.dimensions);
    case ImplicitValue::SyncBuffer:
      syncBuffer_.emplace(std::vector<uint8_t>(kSyncBufferBytes));
      return addValue(*argument.offset, syncBuffer_->address());
    case ImplicitValue::PrintfBuffer: {
      const PrintfBufferHeader header{.used = 0, .capacity = kPrintfBytes};
      printfBuffer_.emplace(sizeof header + kPrintfBytes);
      driver().upload(printfBuffer_->address(), &header, sizeof header);
      return addValue(*argument.offset, printfBuffer_->address());
    }
    default:
      throw Error(fmt::format("the manifest of '{}' is not one for NVIDIA", kernel_.name));
    }
  }

  const KernelManifest &kernel_;
  std::vector<std::byte> block_;
  std::vector<void *> pointers_;
  uint32_t sharedBytes_ = 0;
  std::optional<Buffer> printfBuffer_;
  std::optional<Buffer> syncBuffer_;
};

} // namespace

Program::Program(const std::string &ptx) {
  auto manifest = manifestFromLines(ptx);
  if (!manifest)
    throw Error("the PTX holds no Lanewise manifest");
  manifest_ = std::move(*manifest);

  std::array<char, 4096> log{};
  std::array options{kErrorLogBuffer, kErrorLogBufferBytes};
  std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(log.size() - 1)};
  try {
    driver().loadModule(&module_, ptx.c_str(), options.size(), options.data(), values.data());
  } catch (const Error &error) {
    throw Error(fmt::format("{}: {}", error.what(), log.data()));
  }
}

Program::~Program() { driver().unloadModule.attempt(module_); }

std::string Program::launch(std::string_view name, const NDRange &range,
                            const std::vector<KernelArgument> &arguments) const {
  const auto kernel = std::ranges::find_if(manifest_.kernels, [&](const KernelManifest &record) {
    return record.isKernel && record.name == name;
  });
  if (kernel == manifest_.kernels.end())
    throw Error(fmt::format("the program has no kernel '{}'", name));
  const Extent local = groupSizeOf(*kernel, range);
  Parameters parameters(*kernel, range, arguments);

  Handle function = nullptr;
  driver().getFunction(&function, module_, kernel->name.c_str());
  if (parameters.sharedBytes() != 0)
    driver().setFunctionAttribute(function, kMaxDynamicSharedBytes, parameters.sharedBytes());
  const auto start = [&](const auto &call, auto... rest) {
    const auto groups = [&](int d) { return divideUp(range.global[d], local[d]); };
    call(function, groups(0), groups(1), groups(2), local[0], local[1], local[2],
         parameters.sharedBytes(), nullptr, parameters.pointers(), rest...);
  };
  if (kernel->usesGridBarrier)
    start(driver().launchTogether);
  else
    start(driver().launch, nullptr);

  if (parameters.ownsBuffers())
    driver().synchronise();
  return parameters.printed(manifest_.printfFormats);
}

} // namespace lanewise::cuda
