// LANEWISE_PROFILE: one line of JSON, a Chrome trace event, for each launch, copy and build.
#pragma once

#include "runtime/support/clock.h"

#include <string>
#include <string_view>

namespace lanewise {

/// Records the time from its construction to its destruction, if profiling is on.
class ProfileSpan {
public:
  ProfileSpan(const char *category, std::string_view name, const char *figureName, uint64_t figure);
  ProfileSpan(const ProfileSpan &) = delete;
  ProfileSpan &operator=(const ProfileSpan &) = delete;
  ~ProfileSpan();

  bool isOn() const { return start_ != 0; }
  void setFigure(uint64_t figure) { figure_ = figure; }
  /// Members of a JSON object, each with a comma before it.
  void addFields(const std::string &fields) { fields_ += fields; }

private:
  const char *category_;
  std::string_view name_;
  const char *figureName_;
  uint64_t figure_;
  std::string fields_;
  Nanoseconds start_;
};

} // namespace lanewise
