// LANEWISE_PROFILE: one line of JSON, a Chrome trace event, for each launch, copy and build.
#pragma once

#include "runtime/support/clock.h"

#include <string_view>

namespace lanewise {

/// Records the time from its construction to its destruction, if profiling is on.
class ProfileSpan {
public:
  ProfileSpan(const char *category, std::string_view name, const char *figureName, uint64_t figure);
  ProfileSpan(const ProfileSpan &) = delete;
  ProfileSpan &operator=(const ProfileSpan &) = delete;
  ~ProfileSpan();

  void setFigure(uint64_t figure) { figure_ = figure; }

private:
  const char *category_;
  std::string_view name_;
  const char *figureName_;
  uint64_t figure_;
  Nanoseconds start_;
};

} // namespace lanewise
