#include "cli/output/diff_text.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/output/terminal.h"
#include "diff/report/report.h"

namespace projectgate::cli {
namespace {

std::string paint_preview_line(std::string_view line) {
  std::string text = printable(line);
  if (line.starts_with("--- ") || line.starts_with("+++ ")) return paint(Colour::faint, text);
  if (line.starts_with('@')) return paint(Colour::cyan, text);
  if (line.starts_with('+')) return paint(Colour::green, text);
  return line.starts_with('-') ? paint(Colour::red, text) : text;
}

std::string format_preview_findings(const Json& judged) {
  std::string text;
  for (const auto& finding : items_at(judged, {"findings"})) {
    const Colour colour = text_at(finding, {"mode"}) == "enforce" ? Colour::red : Colour::yellow;
    text += fmt::format("  {}\n", paint(colour, diff::finding_line(finding)));
  }
  return text;
}

std::string format_preview_object(const Json& object, bool names_application) {
  std::string title = fmt::format("{} {}", text_at(object, {"change"}), diff::change_title(object));
  if (names_application) title += " in " + text_at(object, {"application"});
  if (object.contains("template")) title += fmt::format(" ({})", text_at(object, {"template"}));
  return paint(Colour::bold, printable(title)) + '\n' + format_preview_findings(object);
}

}  // namespace

std::string format_preview(const Json& report) {
  const bool several = items_at(report, {"applications"}).size() > 1 || report.contains("skipped");
  std::string text;
  for (const auto& application : items_at(report, {"applications"})) {
    if (!diff::has_news(application)) continue;
    text += paint(Colour::bold, diff::application_title(application)) + '\n';
    if (const std::string error = text_at(application, {"error"}); !error.empty()) {
      const std::string lines = "not previewed: " + error;
      for (const auto line : split(lines, '\n')) text += fmt::format("  {}\n", paint(Colour::red, printable(line)));
    }
    text += format_preview_findings(application) + '\n';
  }
  for (const auto& change : items_at(report, {"changes"})) {
    text += format_preview_object(change, several);
    const std::string lines = text_at(change, {"diff"});
    for (const auto line : split(lines, '\n')) text += paint_preview_line(line) + '\n';
  }
  for (const auto& object : items_at(report, {"unchanged"})) text += format_preview_object(object, several) + '\n';
  return text + diff::summary_line(report) + '\n';
}

}  // namespace projectgate::cli
