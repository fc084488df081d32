// The compiler's remarks, put into words and attached to the source lines that they concern.
#pragma once

#include "abi/messages.h"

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
  bool isHeader = false;

  /// Every line, or for a header only those with notes.
  std::vector<Row> rows() const;
};

struct KernelSummary {
  std::string name;
  uint32_t lanes = 1;
  /// The most that any part of it runs at a time, on one vector or several.
  uint64_t workItems = 1;

  std::string text() const;
};

struct Report {
  std::vector<KernelSummary> kernels;
  /// The file that the user named comes first.
  std::vector<Listing> listings;

  explicit Report(const SourceUnit &unit);
  void addKernel(const std::string &name, uint32_t lanes, const std::vector<Remark> &remarks);
  /// For the last kernel, of which some part runs scalar: `remarks` are those of vector code, and
  /// show why that was judged slower.
  void addDeclined(const std::vector<Remark> &remarks);

private:
  void attach(const Remark &remark, const Note &note);
  Listing &listingOf(const std::string &file);
};

/// Stands for several remarks that differ only in their amounts, of which `remark` has the least.
Note describe(const Remark &remark, uint64_t greatestAmount);

std::string renderText(const Report &report);
std::string renderJson(const Report &report);
/// One page that needs no other file.
std::string renderHtml(const Report &report);

} // namespace lanewise::cli
