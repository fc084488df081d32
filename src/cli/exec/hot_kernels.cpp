#include "cli/exec/hot_kernels.h"

#include "abi/digest.h"
#include "cli/exec/profile.h"
#include "cli/terminal.h"
#include "runtime/support/files.h"

#include <fmt/format.h>

namespace lanewise::cli {
namespace {

/// What the compiler calls a source that comes through the API.
constexpr const char *kUnnamedSource = "<source>";
constexpr size_t kMostKernels = 5;
constexpr double kLeastShare = 0.03;

/// The launches of one kernel at one size.
struct Launches {
  double seconds = 0;
  uint64_t count = 0;
  std::string lastVariant;
};

struct HotKernel {
  VariantRequest request;
  double seconds = 0;
  uint64_t count = 0;
  std::map<std::string, Launches> byShape;
};

/// Empty if the file is missing, or was cut short by a killed process.
template <typename Kind> std::optional<Kind> readRequest(const std::string &path) {
  const std::optional<Request> request = decodeRequest(lanewise::readFile(path).value_or(Bytes()));
  return request && std::holds_alternative<Kind>(*request) ? std::optional(std::get<Kind>(*request))
                                                           : std::nullopt;
}

std::string describeCode(const VariantRequest &request) {
  const VariantKey &key = request.key;
  if (key.effort == Effort::Quick)
    return "quick code: tuning has not paid or has not won, so far";
  std::string text = key.schedule.plan == kModelPlan
                         ? "tuned code, as the cost model planned it"
                         : fmt::format("tuned code of plan {}", key.schedule.plan);
  if (key.schedule.flipsPrefetches)
    text += ", with the opposite choice of prefetches";
  if (key.schedule.cachesStores)
    text += ", with stores through the cache";
  for (const KnownArgument &known : key.knownArguments)
    if (const Argument &argument = request.kernel.arguments[known.index];
        argument.kind == ArgumentKind::Value)
      text += fmt::format(", for {} = {}",
                          argument.name.empty() ? fmt::format("argument {}", known.index)
                                                : argument.name,
                          known.bits);
  return text;
}

Report reportOn(const HotKernel &kernel, double allSeconds, const std::string &folder) {
  const auto &[shape, launches] = *std::ranges::max_element(
      kernel.byShape, {}, [](const auto &entry) { return entry.second.seconds; });
  const VariantRequest request =
      readRequest<VariantRequest>(folder + "/" + launches.lastVariant).value_or(kernel.request);
  // A linked program, or one from a binary, has no single source.
  SourceUnit unit = readRequest<CompileRequest>(folder + "/" + contentDigest(request.bitcode))
                        .value_or(CompileRequest{})
                        .unit;
  if (unit.language != Language::OpenClC)
    unit.content.clear();
  unit.name = unit.content.empty() ? "(no source)" : kUnnamedSource;
  Report report(unit);
  report.listings[0].isExcerpt = true;
  report.explain(request);
  report.kernels[0].facts = {
      fmt::format("{:.0f}% of the time in kernels: {} in {} {}", 100 * kernel.seconds / allSeconds,
                  formatSeconds(kernel.seconds), kernel.count,
                  kernel.count == 1 ? "launch" : "launches"),
      fmt::format("size {}{}", shape,
                  kernel.byShape.size() > 1
                      ? fmt::format(", the costliest of {}", kernel.byShape.size())
                      : ""),
      describeCode(request)};
  if (!unit.options.empty())
    report.kernels[0].facts.push_back("options " + unit.options);
  return report;
}

} // namespace

std::vector<Report> explainHotKernels(const std::string &eventFile,
                                      const std::string &requestFolder) {
  // Two programs may each have a kernel of one name.
  std::map<std::string, HotKernel> kernels;
  std::map<std::string, HotKernel *> kernelOfVariant;
  double allSeconds = 0;
  forEachEvent(eventFile, [&](const Json &event) {
    if (!event.at("args").contains("variant"))
      return;
    const std::string variant = event["args"]["variant"];
    HotKernel *&kernel = kernelOfVariant[variant];
    if (!kernel) {
      std::optional<VariantRequest> request =
          readRequest<VariantRequest>(requestFolder + "/" + variant);
      if (!request)
        return;
      kernel = &kernels[contentDigest(request->bitcode) + request->kernel.name];
      kernel->request = std::move(*request);
    }
    const double seconds = event.at("dur").get<double>() / 1e6;
    Launches &launches = kernel->byShape[shapeOf(event)];
    launches = {launches.seconds + seconds, launches.count + 1, variant};
    kernel->seconds += seconds;
    ++kernel->count;
    allSeconds += seconds;
  });

  std::vector<const HotKernel *> hottest;
  for (const auto &[name, kernel] : kernels)
    hottest.push_back(&kernel);
  std::ranges::sort(hottest, std::greater(), &HotKernel::seconds);
  std::vector<Report> reports;
  for (const HotKernel *kernel : hottest)
    if (reports.empty() ||
        (reports.size() < kMostKernels && kernel->seconds >= kLeastShare * allSeconds))
      reports.push_back(reportOn(*kernel, allSeconds, requestFolder));
  return reports;
}

} // namespace lanewise::cli
