#include "cli/explain/report.h"

#include "cli/compiler.h"
#include "cli/demangle.h"
#include "cli/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>

namespace lanewise::cli {
namespace {

constexpr uint32_t kMostLinesBetween = 5;

/// Counts lines as clang does: LF, CRLF and a lone CR each end one.
std::vector<std::string> splitLines(const Bytes &bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view text(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  text.remove_prefix(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  std::vector<std::string> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  }
  return lines;
}

/// An unrolled loop gives a line many remarks of one kind. Returns, in their first order, the one
/// with the least amount and the greatest amount of each.
std::vector<std::pair<Remark, uint64_t>> merge(const std::vector<Remark> &remarks) {
  std::vector<std::pair<Remark, uint64_t>> merged;
  std::map<std::tuple<std::string, uint32_t, Remark::Kind, bool, std::string>, size_t> places;
  for (const Remark &remark : remarks) {
    const std::string detail = remark.kind == Remark::Kind::Vectorised ? "" : remark.detail;
    const auto [place, isNew] = places.try_emplace(
        {remark.file, remark.line, remark.kind, remark.isStore, detail}, merged.size());
    auto &[least, greatestAmount] = isNew ? merged.emplace_back(remark, 0) : merged[place->second];
    if (remark.amount < least.amount)
      least = remark;
    greatestAmount = std::max(greatestAmount, remark.amount);
  }
  return merged;
}

} // namespace

const char *nameOf(Cost cost) {
  return std::array{"low", "moderate", "high"}[static_cast<size_t>(cost)];
}

std::string Row::label(const Note &note) const {
  if (std::ranges::all_of(notes, [&](const Note &other) { return other.kernels == note.kernels; }))
    return note.text;
  return fmt::format("{} (in {})", note.text, fmt::join(note.kernels, ", "));
}

std::vector<Row> Listing::rows() const {
  std::set<uint32_t> numbers;
  for (const auto &[number, its] : notes) {
    const uint32_t last = numbers.empty() ? 0 : *numbers.rbegin();
    for (uint32_t line = last != 0 && number - last <= kMostLinesBetween ? last : number;
         line <= number; ++line)
      numbers.insert(line);
  }
  for (uint32_t number = 1; !isExcerpt && number <= lines.size(); ++number)
    numbers.insert(number);

  std::vector<Row> rows;
  for (const uint32_t number : numbers) {
    Row &row = rows.emplace_back(Row{.number = number});
    if (number != 0 && number <= lines.size())
      row.source = lines[number - 1];
    if (notes.contains(number))
      row.notes = notes.at(number);
  }
  return rows;
}

std::string KernelSummary::text() const {
  if (workItems <= lanes)
    return lanes == 1 ? "one work-item at a time" : fmt::format("{} lanes", lanes);
  return fmt::format("{} lanes, up to {} work-items at a time", lanes, workItems);
}

Report::Report(const SourceUnit &unit)
    : listings{{.file = unit.name, .lines = splitLines(unit.content)}} {}

Listing &Report::listingOf(const std::string &file) {
  std::error_code ignored;
  for (Listing &listing : listings)
    if (file.empty() || file == listing.file ||
        std::filesystem::equivalent(file, listing.file, ignored))
      return listing;
  // A #line directive may name a file that is not there.
  const Bytes text = std::filesystem::is_regular_file(file, ignored) ? readFile(file) : Bytes();
  return listings.emplace_back(Listing{.file = file, .lines = splitLines(text), .isExcerpt = true});
}

void Report::explain(VariantRequest request) {
  request.key.explain = true;
  const std::string name = demangled(request.kernel.name);
  const auto compile = [&] { return askOrFail(request, "compile " + name).variant.remarks; };
  const std::vector<Remark> remarks = compile();
  addKernel(name, request.key.lanes, remarks);
  if (std::ranges::count(remarks, Remark::Kind::ScalarFallback, &Remark::kind) != 0) {
    request.key.schedule.plan = kFirstTilePlan;
    addDeclined(compile());
  }
}

void Report::addKernel(const std::string &name, uint32_t lanes,
                       const std::vector<Remark> &remarks) {
  KernelSummary &summary = kernels.emplace_back(KernelSummary{name});
  for (const auto &[remark, greatestAmount] : merge(remarks)) {
    if (remark.kind == Remark::Kind::Vectorised)
      summary.workItems = std::max(summary.workItems, greatestAmount);
    attach(remark, describe(remark, greatestAmount));
  }
  summary.lanes = std::min<uint64_t>(lanes, summary.workItems);
}

void Report::addDeclined(const std::vector<Remark> &remarks) {
  for (const auto &[remark, greatestAmount] : merge(remarks)) {
    Note note = describe(remark, greatestAmount);
    const auto &notes = listingOf(remark.file).notes;
    const auto isTrueAlready = [&](const Note &other) {
      return other.kind == note.kind && other.kernels.back() == kernels.back().name;
    };
    if (note.cost != Cost::High ||
        (notes.contains(remark.line) && std::ranges::any_of(notes.at(remark.line), isTrueAlready)))
      continue;
    note.text += ", if run on vectors";
    attach(remark, note);
  }
}

void Report::attach(const Remark &remark, const Note &note) {
  if (remark.line == 0 && note.cost == Cost::Low)
    return;
  std::vector<Note> &notes = listingOf(remark.file).notes[remark.line];
  auto twin = std::ranges::find(notes, note.text, &Note::text);
  if (twin == notes.end())
    twin = notes.insert(notes.end(), note);
  if (twin->kernels.empty() || twin->kernels.back() != kernels.back().name)
    twin->kernels.push_back(kernels.back().name);
}

} // namespace lanewise::cli
