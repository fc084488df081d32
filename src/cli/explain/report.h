// The compiler's remarks, put into words and attached to the source lines that they concern.
#pragma once

#include "abi/messages.h"

#include <cstdio>
#include <map>
#include <span>

namespace lanewise::cli {

enum class Cost : uint8_t { Low, Moderate, High };

const char *nameOf(Cost cost);

struct Note {
  /// A name that scripts may rely on, such as "gather".
  std::string kind;
  Cost cost = Cost::Low;
  std::string text;
  /// How the author might do better; may be empty.
  std::string hint = {};
  /// The kernels of which it is true; several may call one function.
  std::vector<std::string> kernels = {};
};

struct Row {
  /// Counted from 1, or 0 for notes that have no line.
  uint32_t number = 0;
  std::string_view source;
  std::span<const Note> notes;

  /// The note's text, with its kernels if the row's notes differ in theirs.
  std::string label(const Note &note) const;
};

struct Listing {
  std::string file;
  std::vector<std::string> lines;
  std::map<uint32_t, std::vector<Note>> notes;
  bool isExcerpt = false;

  /// Every line, or for an excerpt those with notes and the short gaps between them.
  std::vector<Row> rows() const;
};

struct KernelSummary {
  std::string name;
  uint32_t lanes = 1;
  /// The most that any part of it runs at a time, on one vector or several.
  uint64_t workItems = 1;
  /// A line each, on how it really ran.
  std::vector<std::string> facts = {};

  std::string text() const;
};

struct Report {
  std::vector<KernelSummary> kernels;
  /// The file that the user named comes first.
  std::vector<Listing> listings;

  explicit Report(const SourceUnit &unit);
  /// Has the compiler build the variant again, with remarks.
  void explain(VariantRequest request);

private:
  void addKernel(const std::string &name, uint32_t lanes, const std::vector<Remark> &remarks);
  /// For the last kernel, of which some part runs scalar: `remarks` are those of vector code, and
  /// show why that was judged slower.
  void addDeclined(const std::vector<Remark> &remarks);
  void attach(const Remark &remark, const Note &note);
  Listing &listingOf(const std::string &file);
};

/// Stands for several remarks that differ only in their amounts, of which `remark` has the least.
Note describe(const Remark &remark, uint64_t greatestAmount);

/// In colour if `stream` is a terminal.
std::string renderText(const Report &report, FILE *stream = stdout);
std::string renderJson(const Report &report);
/// One page that needs no other file.
std::string renderHtml(const std::string &subject, std::span<const Report> reports);

} // namespace lanewise::cli
