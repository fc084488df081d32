#include "cli/exec/profile.h"

#include "cli/files.h"
#include "cli/json_output.h"
#include "cli/terminal.h"

#include <fmt/format.h>

#include <fstream>

namespace lanewise::cli {
namespace {

struct Total {
  uint64_t count = 0;
  double seconds = 0;
  double shortest = HUGE_VAL;
  /// The sum of the events' own figure: work-items, bytes or cache hits.
  uint64_t figure = 0;
};

using Totals = std::map<std::string, Total>;

/// Skips a line that a killed process left unfinished.
void forEachEvent(const std::string &file, const std::function<void(const Json &)> &use) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);)
    if (const Json event = Json::parse(line, nullptr, false); event.is_object())
      use(event);
}

std::string table(const Totals &totals, std::string_view title, std::string_view figureTitle,
                  const std::function<std::string(uint64_t)> &formatFigure) {
  if (totals.empty())
    return "";
  std::vector<std::pair<std::string, Total>> rows(totals.begin(), totals.end());
  std::ranges::sort(rows, std::greater(), [](const auto &row) { return row.second.seconds; });
  constexpr std::string_view kRow = "{:<32} {:>8} {:>11} {:>11} {:>11} {:>13}";
  const std::string header =
      fmt::format(kRow, title, "count", "total", "mean", "best", figureTitle);
  std::string text = "\n" + coloured(header, Colour::Bold, stderr) + "\n";
  for (const auto &[name, total] : rows)
    text += fmt::format(kRow, printable(name), total.count, formatSeconds(total.seconds),
                        formatSeconds(total.seconds / static_cast<double>(total.count)),
                        formatSeconds(total.shortest), formatFigure(total.figure)) +
            "\n";
  return text;
}

} // namespace

std::string summariseProfile(const std::string &eventFile) {
  std::map<std::string, Totals> categories;
  forEachEvent(eventFile, [&](const Json &event) {
    const double seconds = event.at("dur").get<double>() / 1e6;
    Total &total = categories[event.at("cat")][event.at("name")];
    ++total.count;
    total.seconds += seconds;
    total.shortest = std::min(total.shortest, seconds);
    total.figure += event.at("args").front().get<uint64_t>();
  });
  if (categories.empty())
    return "lanewise: the command built no program, launched no kernel and copied nothing\n";
  const auto plain = [](uint64_t number) { return std::to_string(number); };
  return table(categories["kernel"], "kernels", "work-items", plain) +
         table(categories["build"], "builds", "cache hits", plain) +
         table(categories["copy"], "copies", "bytes", formatBytes);
}

void writeTrace(const std::string &eventFile, const std::string &traceFile) {
  std::string trace = R"({"traceEvents":[)";
  std::string_view separator = "\n";
  forEachEvent(eventFile, [&](const Json &event) {
    trace.append(std::exchange(separator, ",")).append(formatJson(event, -1));
  });
  writeFile(traceFile, trace + "]}\n");
}

} // namespace lanewise::cli
