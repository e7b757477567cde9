#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "diff/report/report.h"

namespace projectgate::diff {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t comment_size_limit = 65'000;
constexpr std::size_t comment_line_limit = 1000;

// Within a block of HTML, Markdown is not read; within <code>, no one is mentioned.
std::string as_code(std::string_view text) {
  return "<code>" + escape_markup(shortened(text, comment_line_limit)) + "</code>";
}

std::string fenced_diff(std::string_view diff) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char character : diff) {
    run = character == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("\n{0}diff\n{1}{0}\n\n", std::string(longest + 1, '`'), diff);
}

std::string finding_list(const Json& judged) {
  std::string items;
  for (const auto& finding : items_at(judged, {"findings"}))
    items += "<li>" + as_code(finding_line(finding)) + "</li>\n";
  return items.empty() ? "" : "<ul>\n" + items + "</ul>\n";
}

std::string change_section(const Json& change, bool names_application, std::string_view body) {
  const std::string findings = finding_list(change);
  return fmt::format("<details{}>\n<summary>{}{} {}{}</summary>\n{}{}</details>\n\n", findings.empty() ? "" : " open",
                     true_at(change, {"allowed"}) ? "" : "<b>denied:</b> ", escape_markup(text_at(change, {"change"})),
                     as_code(change_title(change)),
                     names_application ? " in " + as_code(printable(text_at(change, {"application"}))) : "", findings,
                     body);
}

}  // namespace

std::string format_markdown(const Json& report) {
  const auto applications = items_at(report, {"applications"});
  const std::string name = applications.empty() ? "" : printable(text_at(applications.front(), {"name"}));
  std::string text = fmt::format("<h3>Preview of {}</h3>\n\n**{}**\n\n", as_code(name), summary_line(report));
  std::size_t left_out = 0;
  const auto add_if_room = [&](const std::string& paragraph) {
    if (text.size() + paragraph.size() < comment_size_limit / 4) {
      text += paragraph;
    } else {
      ++left_out;
    }
  };
  for (const auto& application : applications) {
    const std::string findings = finding_list(application);
    if (!findings.empty())
      add_if_room(fmt::format("<p>{}</p>\n{}\n", as_code(application_title(application)), findings));
  }
  for (const auto& warning : warning_lines(report)) add_if_room("<p>Warning: " + as_code(warning) + "</p>\n\n");

  std::vector<const Json*> changes;
  for (const auto& change : items_at(report, {"changes"})) changes.push_back(&change);
  std::stable_partition(changes.begin(), changes.end(),
                        [](const Json* change) { return !items_at(*change, {"findings"}).empty(); });
  std::stable_partition(changes.begin(), changes.end(),
                        [](const Json* change) { return !true_at(*change, {"allowed"}); });

  // Every change gets its heading before any gets its diff.
  constexpr std::string_view too_long = "<p>This diff is too long for a comment.</p>\n";
  std::vector<std::string> sections;
  std::size_t size = text.size();
  for (const Json* change : changes) {
    std::string section = change_section(*change, applications.size() > 1, too_long);
    if (size + section.size() > comment_size_limit) break;
    size += sections.emplace_back(std::move(section)).size();
  }
  for (std::size_t index = 0; index < sections.size(); ++index) {
    const Json& change = *changes[index];
    const std::string whole = change_section(change, applications.size() > 1, fenced_diff(text_at(change, {"diff"})));
    const bool fits = size - sections[index].size() + whole.size() <= comment_size_limit;
    if (fits) size = size - sections[index].size() + whole.size();
    text += fits ? whole : sections[index];
  }
  left_out += changes.size() - sections.size();
  if (left_out > 0) text += fmt::format("{} more changes and warnings do not fit in a comment.\n", left_out);
  return text;
}

}  // namespace projectgate::diff
