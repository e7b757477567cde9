#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace projectgate::lint {

enum class Severity : std::uint8_t {
  error,    // the rule cannot work
  warning,  // it may not do what it seems to
  note,     // it rests on the date or on which projects are at hand, so it never decides the exit code
};

constexpr std::string_view name_of(Severity severity) {
  if (severity == Severity::note) return "note";
  return severity == Severity::error ? "error" : "warning";
}

struct Diagnostic {
  std::string code;  // stable: docs/ci/lint.md lists them
  Severity severity = Severity::error;
  std::string message;  // starts with the field's path, and ends with the fix
  Location where;

  bool operator==(const Diagnostic&) const = default;
};

// Each once, by file and line.
std::vector<Diagnostic> in_source_order(std::vector<Diagnostic> problems);

}  // namespace projectgate::lint
