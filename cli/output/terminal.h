#pragma once

#include <string>
#include <string_view>

#include "base/json/json.h"
#include "policy/verdict.h"

namespace projectgate::cli {

enum class Colour { red, green, yellow, cyan, faint, bold };

// `text` in colour if stdout is a terminal and NO_COLOR is not set.
std::string paint(Colour colour, std::string_view text);

void print(std::string_view text);
void print_json(const Json& value);
// One line on stderr, after "warning: " or "note: ".
void print_warning(std::string_view message);
void print_warnings(const std::vector<Error>& warnings);
void print_note(std::string_view message);

// An indented line per finding.
std::string format_findings(const std::vector<Finding>& findings);

}  // namespace projectgate::cli
