#include "cli/registration.h"

#include "cli/command.h"
#include "cli/driver.h"
#include "cli/files.h"
#include "cli/terminal.h"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

std::string libraryThatLoaderFinds() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    // Every OpenCL object starts with the address of its driver's dispatch table.
    if (Dl_info table{}; std::string_view(name.data()) == "Lanewise" &&
                         dladdr(*reinterpret_cast<void **>(platform), &table))
      return table.dli_fname;
  }
  return "";
}

/// Asks in a child process, since the loader opens every driver, and any of them may crash.
Registration askLoader() {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0)
    throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    dprintf(ends[1], "%s", libraryThatLoaderFinds().c_str());
    _exit(0);
  }
  close(ends[1]);
  std::array<char, PATH_MAX> library{};
  const ssize_t length = read(ends[0], library.data(), library.size());
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    return {.cause = fmt::format("an installed OpenCL driver crashes while it is loaded ({})",
                                 strsignal(WTERMSIG(status)))};
  return {.library = std::string(library.data(), std::max<ssize_t>(length, 0))};
}

/// Why the loader could not use `library`; empty if that is another vendor's.
std::string faultOfLibrary(const std::string &library, const std::string &source) {
  if (library.find("liblanewise") == std::string::npos)
    return "";
  if (library.ends_with('\r'))
    return fmt::format("{} has Windows line ends, which the loader does not accept", source);
  if (!dlopen(library.c_str(), RTLD_LAZY))
    return fmt::format("{} names a library that does not load: {}", source, dlerror());
  return fmt::format("{} names {}, but the loader did not accept it", source, library);
}

std::string faultOfEntry(const fs::path &entry) {
  try {
    const std::vector<uint8_t> bytes = readFile(entry);
    const std::string text(bytes.begin(), bytes.end());
    return faultOfLibrary(text.substr(0, text.find('\n')), entry);
  } catch (const Error &error) {
    return error.what();
  }
}

std::string findCause() {
  std::string origin = "the loader's folder";
  fs::path place = "/etc/OpenCL/vendors";
  for (const char *variable : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"})
    if (const char *value = std::getenv(variable); value && *value) {
      origin = variable;
      place = value;
    }

  std::error_code problem;
  if (!fs::exists(place, problem))
    return fmt::format("{} is {}, which does not exist", origin, place.string());
  if (!fs::is_directory(place, problem)) {
    const std::string fault =
        place.extension() == ".icd" ? faultOfEntry(place) : faultOfLibrary(place, origin);
    return fault.empty() ? fmt::format("{} chooses another driver, {}", origin, place.string())
                         : fault;
  }
  for (const fs::path &entry : fs::directory_iterator(place, problem))
    if (std::string fault = entry.extension() == ".icd" ? faultOfEntry(entry) : ""; !fault.empty())
      return fault;
  if (problem)
    return fmt::format("cannot list {}: {}", place.string(), problem.message());
  return fmt::format("{} is {}, and no .icd file there names Lanewise", origin, place.string());
}

} // namespace

Registration examineRegistration() {
  Registration registration = askLoader();
  if (registration.library.empty() && registration.cause.empty())
    registration.cause = printable(findCause());
  return registration;
}

} // namespace lanewise::cli
