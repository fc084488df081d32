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

struct Loader {
  std::string owner;
  std::string file;
  /// Where it looks unless a variable says otherwise.
  fs::path vendors;
  /// PyOpenCL's loader also looks in its package, which an import names in PYOPENCL_HOME.
  fs::path package;
};

constexpr const char *kLoaderFile = "libOpenCL.so.1";
constexpr int kNoLoader = 1;

fs::path folderIn(const char *variable) {
  const char *value = std::getenv(variable);
  return value ? value : "";
}

/// The loader that PyOpenCL's wheel brings, in the active environment or beside our own wheel.
std::string loaderOfPyOpenCL() {
  std::error_code ignored;
  std::vector<fs::path> sites;
  for (const char *variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (!folderIn(variable).empty())
      for (const fs::path &python : fs::directory_iterator(folderIn(variable) / "lib", ignored))
        sites.push_back(python / "site-packages");
  sites.push_back(driverPath().parent_path() / "../..");
  for (const fs::path &site : sites)
    for (const fs::path &file : fs::directory_iterator(site / "pyopencl/.libs", ignored))
      if (file.filename().string().starts_with("libOpenCL"))
        return file;
  return "";
}

std::vector<Loader> installedLoaders() {
  std::vector<Loader> loaders{{"system", kLoaderFile, kSystemVendors, {}}};
  std::error_code ignored;
  if (const fs::path file = folderIn("CONDA_PREFIX") / "lib" / kLoaderFile;
      !condaVendors().empty() && fs::exists(file, ignored))
    loaders.push_back({"conda", file, condaVendors(), {}});
  if (const fs::path file = loaderOfPyOpenCL(); !file.empty())
    loaders.push_back({"PyOpenCL", file, kSystemVendors, file.parent_path().parent_path()});
  return loaders;
}

std::string libraryThatLoaderFinds(void *loader) {
  const auto list =
      reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(loader, "clGetPlatformIDs"));
  const auto query =
      reinterpret_cast<decltype(&clGetPlatformInfo)>(dlsym(loader, "clGetPlatformInfo"));
  cl_uint count = 0;
  list(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  list(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    query(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    // Every OpenCL object starts with the address of its driver's dispatch table.
    if (Dl_info table{}; std::string_view(name.data()) == "Lanewise" &&
                         dladdr(*reinterpret_cast<void **>(platform), &table))
      return table.dli_fname;
  }
  return "";
}

/// Asks in a child process, since the loader opens every driver, and any of them may crash.
Registration askLoader(const Loader &loader) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0)
    throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    if (!loader.package.empty())
      setenv("PYOPENCL_HOME", loader.package.c_str(), 1);
    void *opened = dlopen(loader.file.c_str(), RTLD_LAZY);
    if (!opened)
      _exit(kNoLoader);
    dprintf(ends[1], "%s", libraryThatLoaderFinds(opened).c_str());
    _exit(0);
  }
  close(ends[1]);
  std::array<char, PATH_MAX> library{};
  const ssize_t length = read(ends[0], library.data(), library.size());
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kNoLoader)
    return {.cause = fmt::format("{} is not installed, or does not load", loader.file)};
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

std::string findCause(const Loader &loader) {
  std::string origin = "the loader's folder";
  fs::path place = loader.vendors;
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
                         : fmt::format("{}; only a folder in {} suits every loader", fault, origin);
  }
  for (const fs::path &entry : fs::directory_iterator(place, problem))
    if (std::string fault = entry.extension() == ".icd" ? faultOfEntry(entry) : ""; !fault.empty())
      return fault;
  if (problem)
    return fmt::format("cannot list {}: {}", place.string(), problem.message());
  return fmt::format("{} is {}, and no .icd file there names Lanewise", origin, place.string());
}

} // namespace

fs::path condaVendors() {
  const fs::path prefix = folderIn("CONDA_PREFIX");
  return prefix.empty() ? prefix : prefix / "etc/OpenCL/vendors";
}

std::vector<Registration> examineRegistrations() {
  std::vector<Registration> registrations;
  for (const Loader &loader : installedLoaders()) {
    Registration &registration = registrations.emplace_back(askLoader(loader));
    registration.owner = loader.owner;
    if (registration.library.empty() && registration.cause.empty())
      registration.cause = printable(findCause(loader));
  }
  return registrations;
}

} // namespace lanewise::cli
