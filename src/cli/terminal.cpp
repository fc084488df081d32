#include "cli/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdlib>
#include <unistd.h>

namespace lanewise::cli {
namespace {

bool isTerminal(FILE *stream) {
  const char *type = std::getenv("TERM");
  return isatty(fileno(stream)) && !(type && std::string_view(type) == "dumb");
}

} // namespace

std::string coloured(std::string_view text, Colour colour, FILE *stream) {
  const char *refusal = std::getenv("NO_COLOR");
  if (!isTerminal(stream) || (refusal && *refusal))
    return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text);
}

std::string printable(std::string_view text) {
  std::string result(text);
  const auto isControl = [](unsigned char letter) {
    return letter != '\t' && std::iscntrl(letter);
  };
  std::ranges::replace_if(result, isControl, '?');
  return result;
}

std::string formatBytes(uint64_t bytes) {
  if (bytes < 1024)
    return fmt::format("{} B", bytes);
  const int power = (std::bit_width(bytes) - 1) / 10;
  const double scaled = static_cast<double>(bytes) / static_cast<double>(uint64_t{1} << 10 * power);
  return fmt::format("{:.1f} {}iB", scaled, " KMGTPE"[power]);
}

std::string formatSeconds(double seconds) {
  if (seconds < 1e-3)
    return fmt::format("{:.1f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
  if (isTerminal(stderr))
    thread_ = std::jthread([this](const std::stop_token &stop) { show(stop); });
}

void Progress::show(const std::stop_token &stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  int seconds = 0;
  while (
      !sleeper.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); }))
    fmt::print(stderr, "\r\033[K{}: {} s", printable(activity_), ++seconds);
  if (seconds != 0)
    fmt::print(stderr, "\r\033[K");
}

} // namespace lanewise::cli
