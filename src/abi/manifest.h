// What a runtime must know in order to launch a kernel. Every binary carries one manifest.
#pragma once

#include "abi/float_mode.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lanewise {

using GroupSize = std::array<uint32_t, 3>;

/// Numbered as in SPIR.
enum class AddressSpace : uint8_t { Private, Global, Constant, Local, Generic };

enum class ArgumentKind : uint8_t {
  Value,
  Struct,
  Pointer,
  LocalPointer,
  Image,
  Sampler,
  Pipe,
  Queue
};
enum class ImageShape : uint8_t { None, Line, LineBuffer, LineArray, Plane, PlaneArray, Volume };
enum class AccessQualifier : uint8_t { None, ReadOnly, WriteOnly, ReadWrite };
/// Which of read_imagef, read_imagei and read_imageui, or their like, a kernel uses on an image.
enum class TexelType : uint8_t { None, Float, Signed, Unsigned, Several };

struct Argument {
  std::string name;
  std::string typeName;
  /// The same with typedefs resolved: "float4*" for a pointer to a typedef of float4.
  std::string baseTypeName;
  ArgumentKind kind = ArgumentKind::Value;
  AddressSpace addressSpace = AddressSpace::Private;
  ImageShape imageShape = ImageShape::None;
  AccessQualifier access = AccessQualifier::None;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  /// The argument's place in the argument block, in bytes.
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t alignment = 1;
  /// Buffers, read images and written images are each numbered from zero.
  std::optional<uint32_t> resourceId;
  bool isRead = false;
  bool isWritten = false;
  TexelType texelType = TexelType::None;
};

/// The values from which every work-item function is computed.
enum class ImplicitValue : uint8_t {
  LocalId,
  GroupId,
  GlobalId,
  LocalSize,
  EnqueuedLocalSize,
  GlobalSize,
  GlobalOffset,
  GroupCount,
  StageInOrigin,
  StageInSize,
  /// Added to the hardware's group id, where a range takes several launches.
  FirstGroup,
  // The rest have no dimension.
  WorkDimensions,
  SubGroupWidth,
  SyncBuffer,
  PrintfBuffer,
  ProgramVariables,
  /// In checked mode, on the CPU.
  CheckState,
  /// On the CPU.
  RuntimeCalls,
  // What AMD's code generator may read for itself.
  ArgumentBlock,
  DispatchPacket,
  Queue,
  DispatchId,
  ScratchDescriptor,
  FlatScratch,
  PrivateBase,
  LocalBase,
};

/// HSA passes the global size as its quotient and remainder by the enqueued local size.
enum class ImplicitPart : uint8_t { Whole, FullGroups, Remainder };

struct ImplicitArgument {
  ImplicitValue value = ImplicitValue::LocalId;
  /// Where a launcher writes it in the argument block; empty if the hardware supplies it.
  std::optional<uint32_t> offset;
  std::string registerName;
  /// Of the integer at `offset`. A value with a dimension is three such integers.
  uint32_t elementBytes = 0;
  ImplicitPart part = ImplicitPart::Whole;
};

struct RegisterValue {
  uint32_t address = 0;
  uint32_t value = 0;
};

/// What a kernel compiled for a GPU takes of it. A figure is absent if the vendor's driver decides.
struct GpuUsage {
  std::optional<uint32_t> maxGroupItems;
  std::optional<uint32_t> waveWidth;
  std::optional<uint32_t> scalarRegisters;
  std::optional<uint32_t> vectorRegisters;
  /// Waves that fit on one SIMD unit.
  std::optional<uint32_t> occupancy;
  std::optional<uint32_t> codeBytes;
  /// AMD's. A binary keeps them in the vendor's place, and reading it fills them in here.
  std::vector<RegisterValue> programRegisters;
};

struct KernelAttributes {
  std::optional<GroupSize> requiredGroupSize;
  std::optional<GroupSize> groupSizeHint;
  std::string vectorTypeHint;
  std::optional<uint32_t> requiredSubGroupSize;
};

/// Each block that a kernel may enqueue is a hidden kernel, named by this and its number. Its first
/// argument points to the block's captured values.
inline constexpr std::string_view kBlockKernelPrefix = "lanewise.block.";

/// Of a GPU's warp.
inline constexpr uint32_t kLockStepItems = 32;

/// A kernel of this name, without arguments and hidden from the application, is in each program
/// that has program-scope variables. One work-item of it fills their zeroed block.
inline constexpr const char *kVariableInitialiser = "lanewise.initialise_variables";

struct KernelManifest {
  std::string name;
  uint32_t id = 0;
  /// False for the record of a function that only kernels call.
  bool isKernel = true;
  KernelAttributes attributes;
  FloatMode floatMode;
  std::vector<Argument> arguments;
  std::vector<ImplicitArgument> implicitArguments;
  uint32_t argumentBlockBytes = 0;
  uint64_t localBytes = 0;
  uint64_t privateBytes = 0;
  uint64_t constantBytes = 0;
  /// The global size must be a multiple of the local size.
  bool requiresUniformGroups = true;
  /// False if results cannot depend on how the range is cut into groups: no barrier, collective,
  /// sub-group or local memory, and no query of a local id, group id, local size or group count.
  bool observesGroups = true;
  bool usesSubGroups = false;
  /// Work-items pass values through volatile local memory with no barrier, as a GPU's warp can.
  bool expectsLockStep = false;
  bool usesGridBarrier = false;
  /// It may enqueue blocks, or make events for them.
  bool usesDeviceQueue = false;
  /// Some access goes through a pointer that cannot be traced to an argument or a variable.
  bool usesDefaultResource = false;
  bool writesMemory = false;
  bool writesImages = false;
  std::optional<GpuUsage> gpu;

  /// Whether the application can create it.
  bool isVisible() const {
    return isKernel && name != kVariableInitialiser && !name.starts_with(kBlockKernelPrefix);
  }
  /// On a CPU whose vectors have `lanes` lanes.
  uint32_t subGroupItems(uint32_t lanes) const {
    return attributes.requiredSubGroupSize.value_or(expectsLockStep ? kLockStepItems : lanes);
  }
};

struct PrintfFormat {
  uint32_t id = 0;
  std::string text;
  /// Bytes that each operand takes in a record. A `%s` operand is the 4-byte id of another entry.
  std::vector<uint32_t> argumentSizes;
};

/// A program-scope variable that the host may read and write by name.
struct HostVariable {
  std::string name;
  /// In the block of variables.
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

struct ProgramManifest {
  std::string target;
  std::vector<KernelManifest> kernels;
  std::vector<PrintfFormat> printfFormats;
  /// Size of the block that holds the program-scope variables; zero if there are none.
  uint64_t variableBytes = 0;
  uint64_t variableAlignment = 1;
  std::vector<HostVariable> hostVariables;
};

} // namespace lanewise
