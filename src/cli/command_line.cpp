#include "cli/command.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <iostream>

namespace lanewise::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageFailure = 2;

std::vector<uint64_t> parseSizes(const std::string &option, const std::string &text) {
  std::vector<uint64_t> sizes;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(',', start);
    const std::string part = text.substr(start, end - start);
    uint64_t size = 0;
    const auto [last, problem] = std::from_chars(part.data(), part.data() + part.size(), size);
    if (problem != std::errc() || last != part.data() + part.size() || size == 0 ||
        sizes.size() == 3)
      throw CLI::ValidationError(
          option, "expected one to three positive sizes such as 640,480, but got '" + text + "'");
    sizes.push_back(size);
  }
  return sizes;
}

/// Quotes the word so that the compiler's parseBuildOptions() gives it back as it is. There a
/// backslash escapes only a quote or a space, so those that end a word go between its closing quote
/// and a tab.
void appendBuildOption(std::string &options, const std::string &word) {
  const size_t end = word.find_last_not_of('\\') + 1;
  options += '"';
  for (const char letter : word.substr(0, end))
    options.append(letter == '"' || letter == ' ' ? "\\" : "") += letter;
  options += '"' + word.substr(end) + '\t';
}

std::string formatExamples(const std::string &examples) {
  std::string text = "Examples:";
  for (const std::string &line : CLI::detail::split(examples, '\n'))
    text += "\n  " + line;
  return text;
}

int report(const std::string &message, int status) {
  std::cerr << "lanewise: " << message << '\n';
  return status;
}

} // namespace

Option Option::required() const { return Option(option_->required()); }

Option Option::choices(const std::vector<std::string> &names) const {
  return Option(option_->check(CLI::IsMember(names))->type_name(""));
}

Option Option::valueName(const std::string &name) const { return Option(option_->type_name(name)); }

Option Options::add(const std::string &names, std::string &value, const std::string &help) {
  return Option(app_.add_option(names, value, help)->type_name(names[0] == '-' ? "TEXT" : ""));
}

Option Options::add(const std::string &names, uint32_t &value, const std::string &help) {
  return Option(app_.add_option(names, value, help)->type_name("N"));
}

Option Options::add(const std::string &names, std::optional<uint32_t> &value,
                    const std::string &help) {
  const auto store = [&value](const uint32_t &given) { value = given; };
  return Option(app_.add_option_function<uint32_t>(names, store, help)->type_name("N"));
}

Option Options::add(const std::string &names, std::vector<std::string> &values,
                    const std::string &help) {
  CLI::Option *option = app_.add_option(names, values, help);
  return Option(option->get_positional() ? option->type_name("") : option->allow_extra_args(false));
}

Option Options::addSizes(const std::string &names, std::vector<uint64_t> &sizes,
                         const std::string &help) {
  const auto store = [&sizes, names](const std::string &text) { sizes = parseSizes(names, text); };
  return Option(app_.add_option_function<std::string>(names, store, help)->type_name("N[,N[,N]]"));
}

void Options::addFlag(const std::string &names, bool &value, const std::string &help) {
  app_.add_flag(names, value, help);
}

void Options::addBuildOptions(std::string &options) {
  // These are declared, since their value may be a word of its own.
  const auto forward = [&](const std::string &name, const char *value, const char *help) {
    const auto store = [&options, name](const std::vector<std::string> &values) {
      for (const std::string &each : values) {
        appendBuildOption(options, name);
        appendBuildOption(options, each);
      }
    };
    app_.add_option_function<std::vector<std::string>>(name, store, help)
        ->allow_extra_args(false)
        ->type_name(value);
  };
  forward("-D", "NAME[=VALUE]", "Define a macro; -cl-... and other OpenCL build options work too");
  forward("-U", "NAME", "Undefine a macro");
  forward("-I", "FOLDER", "Look for headers here");
  forward("-x", "LANGUAGE", "Accepted as hosts pass it; the file's name gives its language");
  app_.allow_extras()->final_callback([&options, &app = app_] {
    for (const std::string &word : app.remaining()) {
      if (word == "--")
        continue;
      if (!word.starts_with('-') || word.starts_with("--"))
        throw CLI::ExtrasError({word});
      appendBuildOption(options, word);
    }
  });
}

void Options::addTrailingCommand(std::vector<std::string> &words) {
  // CLI11 would go on parsing after `--`, so it is never shown these words.
  if (arguments_.empty() || arguments_[0] != app_.get_name())
    return;
  size_t end = 1;
  while (end < arguments_.size() && arguments_[end].starts_with('-') && arguments_[end] != "--") {
    const CLI::Option *option = app_.get_option_no_throw(arguments_[end]);
    end += option && option->get_items_expected_min() > 0 ? 2 : 1;
  }
  if (end < arguments_.size()) {
    words.assign(arguments_.begin() + end + (arguments_[end] == "--"), arguments_.end());
    arguments_.resize(end);
  }
}

int runCommandLine(const std::vector<std::unique_ptr<Command>> &commands, int argc, char **argv) {
  CLI::App app("An OpenCL kernel compiler, and a driver that runs kernels on SIMD lanes.",
               "lanewise");
  app.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  app.footer("Run 'lanewise SUBCOMMAND --help' for its options and examples.");
  app.require_subcommand(0, 1);
  std::vector<std::string> arguments(argv + 1, argv + argc);
  for (const auto &command : commands) {
    const Command::Help help = command->help();
    CLI::App *subcommand = app.add_subcommand(help.name, help.summary);
    Options options(*subcommand->footer(formatExamples(help.examples)), arguments);
    command->declare(options);
  }

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    for (const auto &command : commands)
      if (app.got_subcommand(command->help().name))
        return command->run();
    std::cerr << app.help();
    return kUsageFailure;
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    return report(std::string(error.what()) + "\nRun with --help for usage.", kUsageFailure);
  } catch (const UsageError &error) {
    return report(error.what(), kUsageFailure);
  } catch (const std::exception &error) {
    return report(error.what(), kFailure);
  }
}

} // namespace lanewise::cli
