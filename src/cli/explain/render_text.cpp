#include "cli/explain/report.h"

#include "cli/terminal.h"

#include <fmt/format.h>

#include <set>

namespace lanewise::cli {
namespace {

class TextWriter {
public:
  explicit TextWriter(FILE *stream) : stream_(stream) {}

  std::string coloured(std::string_view words, Colour colour) const {
    return cli::coloured(words, colour, stream_);
  }

  void write(const Listing &listing) {
    text += "\n" + coloured(printable(listing.file), Colour::Bold) + "\n";
    for (const Row &row : listing.rows()) {
      if (row.number != 0)
        text += fmt::format("{} {}\n", margin(std::to_string(row.number)), printable(row.source));
      const std::string_view indent = row.source.substr(0, row.source.find_first_not_of(" \t"));
      for (const Note &note : row.notes)
        write(note, row.label(note), fmt::format("{} {}", margin(""), indent));
    }
  }

  std::string text;

private:
  std::string margin(const std::string &number) const {
    return coloured(fmt::format("{:>5} |", number), Colour::Faint);
  }

  void write(const Note &note, const std::string &label, const std::string &start) {
    constexpr std::array kColours{Colour::Green, Colour::Yellow, Colour::Red};
    text +=
        start + coloured("^ " + printable(label), kColours[static_cast<size_t>(note.cost)]) + "\n";
    if (!note.hint.empty() && hintsGiven_.insert(note.hint).second)
      text += start + coloured("  hint: " + note.hint, Colour::Cyan) + "\n";
  }

  FILE *stream_;
  std::set<std::string> hintsGiven_;
};

} // namespace

std::string renderText(const Report &report, FILE *stream) {
  TextWriter writer(stream);
  for (const KernelSummary &kernel : report.kernels) {
    writer.text += fmt::format(
        "kernel {}: {}\n", writer.coloured(printable(kernel.name), Colour::Bold), kernel.text());
    for (const std::string &fact : kernel.facts)
      writer.text += "  " + printable(fact) + "\n";
  }
  for (const Listing &listing : report.listings)
    writer.write(listing);
  return writer.text;
}

} // namespace lanewise::cli
