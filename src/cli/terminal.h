// Output for people: colour and progress on a terminal, and neither anywhere else.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <thread>

namespace lanewise::cli {

/// The numbers are those of the terminal's escape sequences.
enum class Colour : uint8_t { Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

/// Plain text unless `stream` is a terminal and NO_COLOR is unset.
std::string coloured(std::string_view text, Colour colour, FILE *stream = stdout);

/// Replaces control characters, so that a user's text cannot drive the terminal.
std::string printable(std::string_view text);

std::string formatBytes(uint64_t bytes);
std::string formatSeconds(double seconds);

/// While it lives, and from its first second on, shows the activity and its time on the terminal.
class Progress {
public:
  explicit Progress(std::string activity);

private:
  void show(const std::stop_token &stop) const;

  std::string activity_;
  std::jthread thread_;
};

} // namespace lanewise::cli
