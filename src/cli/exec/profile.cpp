#include "cli/exec/profile.h"

#include "cli/demangle.h"
#include "cli/files.h"
#include "cli/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

namespace lanewise::cli {
namespace {

struct Total {
  uint64_t count = 0;
  double seconds = 0;
  double shortest = HUGE_VAL;
  /// The sum of the events' own figure: work-items, bytes or cache hits.
  uint64_t figure = 0;

  void add(const Total &other) {
    count += other.count;
    seconds += other.seconds;
    shortest = std::min(shortest, other.shortest);
    figure += other.figure;
  }
};

using Totals = std::map<std::string, Total>;

/// A kernel with more sizes than this has its least costly ones in one row.
constexpr size_t kMostShapes = 4;

std::vector<std::pair<std::string, Total>> costliestFirst(const Totals &totals) {
  std::vector<std::pair<std::string, Total>> rows(totals.begin(), totals.end());
  std::ranges::sort(rows, std::greater(), [](const auto &row) { return row.second.seconds; });
  return rows;
}

std::string table(const Totals &totals, std::string_view title, std::string_view figureTitle,
                  const std::function<std::string(uint64_t)> &formatFigure,
                  std::map<std::string, Totals> shapes = {}) {
  if (totals.empty())
    return "";
  constexpr std::string_view kRow = "{:<32} {:>8} {:>11} {:>11} {:>11} {:>13}";
  const std::string header =
      fmt::format(kRow, title, "count", "total", "mean", "best", figureTitle);
  std::string text = "\n" + coloured(header, Colour::Bold, stderr) + "\n";
  const auto addRow = [&](const std::string &label, const Total &total) {
    text += fmt::format(kRow, printable(label), total.count, formatSeconds(total.seconds),
                        formatSeconds(total.seconds / static_cast<double>(total.count)),
                        formatSeconds(total.shortest), formatFigure(total.figure)) +
            "\n";
  };
  for (const auto &[name, total] : costliestFirst(totals)) {
    addRow(demangled(name), total);
    const auto rows = costliestFirst(shapes[name]);
    const size_t shown = rows.size() <= kMostShapes ? rows.size() : kMostShapes - 1;
    Total others;
    for (size_t row = 0; row < rows.size(); ++row)
      if (row < shown)
        addRow("  " + rows[row].first, rows[row].second);
      else
        others.add(rows[row].second);
    if (others.count != 0)
      addRow(fmt::format("  {} other sizes", rows.size() - shown), others);
  }
  return text;
}

} // namespace

void forEachEvent(const std::string &file, const std::function<void(const Json &)> &use) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);)
    if (const Json event = Json::parse(line, nullptr, false); event.is_object())
      use(event);
}

std::string shapeOf(const Json &launch) {
  const auto spell = [](const Json &sizes) {
    return fmt::format("{}", fmt::join(sizes.get<std::vector<uint64_t>>(), " x "));
  };
  const Json &local = launch.at("args").at("local");
  return spell(launch.at("args").at("global")) + (local.is_null() ? "" : " / " + spell(local));
}

std::string summariseProfile(const std::string &eventFile) {
  std::map<std::string, Totals> categories;
  std::map<std::string, Totals> shapes;
  forEachEvent(eventFile, [&](const Json &event) {
    const double seconds = event.at("dur").get<double>() / 1e6;
    const Total one{1, seconds, seconds, event.at("args").front().get<uint64_t>()};
    categories[event.at("cat")][event.at("name")].add(one);
    if (event.at("cat") == "kernel")
      shapes[event.at("name")][shapeOf(event)].add(one);
  });
  if (categories.empty())
    return "lanewise: the command built no program, launched no kernel and copied nothing\n";
  const auto plain = [](uint64_t number) { return std::to_string(number); };
  return table(categories["kernel"], "kernels", "work-items", plain, std::move(shapes)) +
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
