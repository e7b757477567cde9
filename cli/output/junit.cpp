#include "cli/output/junit.h"

#include <algorithm>

#include "base/text.h"

namespace projectgate::cli {

std::string format_junit(std::string_view suite, std::span<const JunitCase> cases) {
  const auto failures = std::ranges::count_if(cases, [](const JunitCase& one) { return !one.failure.empty(); });
  const std::string totals =
      fmt::format(R"(name="{}" tests="{}" failures="{}")", escape_markup(suite), cases.size(), failures);
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", totals);
  for (const JunitCase& one : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" file="{}" line="{}">)", escape_markup(one.group),
                       escape_markup(one.name), escape_markup(one.where.file), one.where.line);
    if (!one.failure.empty()) xml += fmt::format(R"(<failure message="{0}">{0}</failure>)", escape_markup(one.failure));
    if (!one.output.empty()) xml += fmt::format("<system-out>{}</system-out>", escape_markup(one.output));
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace projectgate::cli
