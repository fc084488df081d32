// What the driver and the command line ask of the compiler process, and its answers.
#pragma once

#include "abi/program_image.h"
#include "abi/variant.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lanewise {

enum class Language : uint8_t { OpenClC, SpirV, LlvmIr };

struct Header {
  std::string name;
  Bytes text;
};

struct SpecialisationConstant {
  uint32_t id = 0;
  Bytes value;
};

struct SourceUnit {
  Language language = Language::OpenClC;
  /// The file name that diagnostics show.
  std::string name;
  Bytes content;
  std::string options;
  /// Relative include paths start here.
  std::string workingDirectory;
  std::vector<Header> headers;
  std::vector<SpecialisationConstant> constants;
};

/// Serves clCompileProgram (Object) and clBuildProgram (Executable).
struct CompileRequest {
  SourceUnit unit;
  BinaryKind output = BinaryKind::Executable;
  /// A name from abi/targets.h. It decides only which features the source sees.
  std::string target = "cpu";
};

/// Makes a library if the options hold -create-library, and else an executable.
struct LinkRequest {
  std::vector<Bytes> bitcodes;
  std::string options;
};

struct VariantRequest {
  Bytes bitcode;
  KernelManifest kernel;
  /// An LLVM CPU name, or empty for this machine's. For the name of an NVIDIA target, the reply's
  /// `code` is PTX and its `program.manifest` has that one kernel.
  std::string cpu;
  VariantKey key;
  /// If not empty, the IR after each step and the assembly are written here.
  std::string dumpDirectory;
};

enum class OutputForm : uint8_t { Binary, Assembly, LlvmIr };

/// Fields of AMD's RSRC1 register that no build option sets. Unset ones take the target's default.
struct AmdProgramBits {
  std::optional<uint32_t> priority;
  std::optional<uint32_t> privileged;
  std::optional<uint32_t> debugMode;
  std::optional<uint32_t> ieeeMode;
  std::optional<uint32_t> dx10Clamp;
  bool operator==(const AmdProgramBits &) const = default;
};

/// Serves `lanewise compile`. The reply's `code` is the output file.
struct TargetRequest {
  SourceUnit unit;
  /// A name from abi/targets.h.
  std::string target;
  OutputForm form = OutputForm::Binary;
  AmdProgramBits amd;
  /// For the CPU's assembly and IR, which are of one variant: as in VariantRequest.
  std::string cpu;
  uint32_t lanes = 1;
};

/// Serves `lanewise inspect`. The reply's `program.manifest` is that of the binary.
struct InspectRequest {
  Bytes binary;
};

/// Asks for Reply::cpu, and fails if LLVM does not know the name.
struct CpuRequest {
  std::string name;
  /// The driver's machine, as hostCpu() gives it.
  std::string host;
};

using Request = std::variant<CompileRequest, LinkRequest, VariantRequest, TargetRequest,
                             InspectRequest, CpuRequest>;

struct CpuInfo {
  /// The work-items that share a vector.
  uint32_t lanes = 0;
  /// Empty if this machine can run its code.
  std::string missingFeature;
};

/// A shared library of the compiler's, which the system may upgrade without touching Lanewise.
struct LibraryStamp {
  std::string path;
  /// fileStamp() of the file that was loaded.
  std::string stamp;
};

/// A file that a build read, or looked for in vain.
struct Dependency {
  std::string path;
  /// contentDigest() of the file, or empty if it did not exist.
  std::string digest;
};

enum class Outcome : uint8_t { Success, InvalidOptions, Failure };

struct Reply {
  Outcome outcome = Outcome::Failure;
  std::string log;
  ProgramImage program;
  std::vector<Dependency> dependencies;
  std::vector<LibraryStamp> libraries;
  /// The source used __TIME__ or the like, so the reply must not be cached.
  bool isVolatile = false;
  /// The compiler crashed or ran out of something, so simpler code may still be had.
  bool isCompilerFault = false;
  CpuInfo cpu;
  /// For a variant, a shared object that exports kEntrySymbol and has a build id.
  Bytes code;
  VariantInfo variant;
};

/// With this argument, the compiler process takes only time that nothing else wants.
inline constexpr const char *kIdleCompilerOption = "--idle";

// The compiler process reads requests from descriptor 0, a socket, and writes each reply to it. A
// message is its length in 8 little-endian bytes, then its encoding. The process ends at end of
// file.
Bytes encode(const Request &request);
Bytes encode(const Reply &reply);
/// For cache keys.
Bytes encode(const VariantKey &key);
std::optional<Request> decodeRequest(const Bytes &bytes);
std::optional<Reply> decodeReply(const Bytes &bytes);

} // namespace lanewise
