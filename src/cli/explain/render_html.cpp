#include "cli/explain/report.h"

#include <fmt/format.h>

#include <set>

namespace lanewise::cli {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --low: #1a7f37; --moderate: #9a6700; --high: #cf222e; --faint: #656d76 }
@media (prefers-color-scheme: dark) {
  :root { --low: #56d364; --moderate: #e3b341; --high: #ff7b72; --faint: #9198a1 }
}
body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem auto; padding: 0 1rem; max-width: 90rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem } h1, h2 { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
td { padding: 0 .6rem; vertical-align: top }
tr.noted { background: #8881; border-block: 1px solid #8882 } tr:target { background: #fc04 }
.number { text-align: right; user-select: none; width: 1% }
.number a { color: var(--faint); text-decoration: none }
.number, .source { font: 13px/1.7 ui-monospace, monospace }
.source { white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4 }
.notes { width: 36%; font-size: 13px; line-height: 1.7 }
.notes div { border-left: 3px solid; padding-left: .5rem }
.low { color: var(--low) } .moderate { color: var(--moderate) } .high { color: var(--high); font-weight: 600 }
.hint { color: var(--faint); font-weight: normal; display: block }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos)
      html += letter;
    else
      html += fmt::format("&#{};", static_cast<int>(letter));
  }
  return html;
}

class PageWriter {
public:
  void write(const Listing &listing) {
    html += fmt::format("<h2>{}</h2>\n<table>\n", escaped(listing.file));
    for (const Row &row : listing.rows()) {
      html += fmt::format(
          R"(<tr id="f{0}-{1}" class="{2}"><td class="number"><a href="#f{0}-{1}">{3}</a></td>)"
          R"(<td class="source">{4}</td><td class="notes">)",
          listingCount_, row.number, row.notes.empty() ? "" : "noted",
          row.number ? std::to_string(row.number) : "", escaped(row.source));
      for (const Note &note : row.notes)
        write(note, row.label(note));
      html += "</td></tr>\n";
    }
    html += "</table>\n";
    ++listingCount_;
  }

  std::string html{kHead};

private:
  void write(const Note &note, const std::string &label) {
    html += fmt::format(R"(<div class="{}" title="{}">{})", nameOf(note.cost), escaped(note.hint),
                        escaped(label));
    if (!note.hint.empty() && hintsGiven_.insert(note.hint).second)
      html += fmt::format(R"(<span class="hint">{}</span>)", escaped(note.hint));
    html += "</div>";
  }

  std::set<std::string> hintsGiven_;
  int listingCount_ = 0;
};

} // namespace

std::string renderHtml(const std::string &subject, std::span<const Report> reports) {
  PageWriter writer;
  writer.html +=
      fmt::format("<title>{0}</title>\n<h1>How Lanewise vectorises {0}</h1>\n", escaped(subject));
  for (const Report &report : reports) {
    writer.html += "<ul>\n";
    for (const KernelSummary &kernel : report.kernels) {
      writer.html += fmt::format("<li><code>{}</code>: {}", escaped(kernel.name), kernel.text());
      for (const std::string &fact : kernel.facts)
        writer.html += "<br>" + escaped(fact);
      writer.html += "</li>\n";
    }
    writer.html += "</ul>\n";
    for (const Listing &listing : report.listings)
      writer.write(listing);
  }
  return writer.html + "</html>\n";
}

} // namespace lanewise::cli
