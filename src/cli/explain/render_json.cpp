#include "cli/explain/report.h"

#include "cli/json_output.h"

namespace lanewise::cli {
namespace {

Json remarksOf(const Report &report, const std::string &kernel) {
  Json remarks = Json::array();
  for (const Listing &listing : report.listings)
    for (const Row &row : listing.rows())
      for (const Note &note : row.notes)
        if (std::ranges::count(note.kernels, kernel) != 0)
          remarks.push_back({{"file", listing.file},
                             {"line", row.number},
                             {"kind", note.kind},
                             {"cost", nameOf(note.cost)},
                             {"text", note.text},
                             {"hint", note.hint},
                             {"source", row.source}});
  return remarks;
}

} // namespace

std::string renderJson(const Report &report) {
  Json kernels = Json::array();
  for (const auto &[name, lanes, workItems, facts] : report.kernels)
    kernels.push_back({{"name", name},
                       {"lanes", lanes},
                       {"work_items", workItems},
                       {"remarks", remarksOf(report, name)}});
  return formatJson({{"file", report.listings[0].file}, {"kernels", kernels}});
}

} // namespace lanewise::cli
