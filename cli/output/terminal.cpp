#include "cli/output/terminal.h"

#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/process/process.h"
#include "base/text.h"

namespace projectgate::cli {
namespace {

void print_diagnostic(std::string_view label, std::string_view message) {
  std::fputs(fmt::format("{}: {}\n", label, printable(message)).c_str(), stderr);
}

}  // namespace

std::string paint(Colour colour, std::string_view text) {
  constexpr std::array codes = {31, 32, 33, 36, 2, 1};
  static const bool coloured = isatty(STDOUT_FILENO) != 0 && environment_value("NO_COLOR").empty();
  return coloured ? fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(colour)], text) : std::string(text);
}

void print(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
}

void print_json(const Json& value) {
  print(to_text(value, 2) + '\n');
}

void print_warning(std::string_view message) {
  print_diagnostic("warning", message);
}

void print_warnings(const std::vector<Error>& warnings) {
  for (const Error& warning : warnings) print_warning(describe(warning));
}

void print_note(std::string_view message) {
  print_diagnostic("note", message);
}

std::string format_findings(const std::vector<Finding>& findings) {
  std::string lines;
  for (const Finding& finding : findings) {
    const bool denies = finding.mode == Mode::enforce;
    const std::string label = fmt::format("{}:", denies ? name_of(finding.outcome) : name_of(finding.mode));
    lines += fmt::format("  {} {}\n", paint(denies ? Colour::red : Colour::yellow, label), describe(finding));
  }
  return lines;
}

}  // namespace projectgate::cli
