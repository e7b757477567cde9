#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "diff/report/report.h"

namespace projectgate::diff {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t comment_size_limit = 65'000;
constexpr std::size_t comment_line_limit = 1000;
constexpr std::size_t comment_list_limit = 8000;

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
  std::vector<const Json*> findings;
  for (const auto& finding : items_at(judged, {"findings"})) findings.push_back(&finding);
  std::ranges::stable_sort(findings, {}, [](const Json* each) { return text_at(*each, {"mode"}) != "enforce"; });
  std::string items;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (items.size() > comment_list_limit) {
      items += fmt::format("<li>and {} more</li>\n", findings.size() - index);
      break;
    }
    items += "<li>" + as_code(finding_line(*findings[index])) + "</li>\n";
  }
  return items.empty() ? "" : "<ul>\n" + items + "</ul>\n";
}

std::string change_section(const Json& change, bool names_application, std::string_view body) {
  std::string findings = finding_list(change);
  if (change.contains("template"))
    findings += "<p>From " + as_code(printable(text_at(change, {"template"}))) + "</p>\n";
  return fmt::format("<details{}>\n<summary>{}{} {}{}</summary>\n{}{}</details>\n\n", findings.empty() ? "" : " open",
                     true_at(change, {"allowed"}) ? "" : "<b>denied:</b> ", escape_markup(text_at(change, {"change"})),
                     as_code(change_title(change)),
                     names_application ? " in " + as_code(printable(text_at(change, {"application"}))) : "", findings,
                     body);
}

// In the order in which they are shown, and given room.
enum class Urgency : std::uint8_t { error, denial, warning, finding, application, change };

struct CommentPart {
  Urgency urgency;
  std::string text;
  const Json* change = nullptr;  // if it has a diff to add
};

Urgency urgency_of(const Json& judged, Urgency without_findings) {
  if (judged.contains("error")) return Urgency::error;
  if (value_at(judged, {"allowed"}) == false) return Urgency::denial;
  return items_at(judged, {"findings"}).empty() ? without_findings : Urgency::finding;
}

std::vector<CommentPart> comment_parts(const Json& report, bool several) {
  std::vector<CommentPart> parts;
  for (const auto& application : items_at(report, {"applications"})) {
    if (!has_news(application)) continue;
    const std::string error = text_at(application, {"error"});
    const std::string findings = finding_list(application);
    parts.push_back(
        {findings.empty() && error.empty() ? Urgency::application : urgency_of(application, Urgency::application),
         fmt::format("<p>{}{}</p>\n{}\n", as_code(application_title(application)),
                     error.empty() ? "" : " <b>was not previewed:</b> " + as_code(printable(error)), findings)});
  }
  for (const auto& warning : warning_lines(report)) {
    parts.push_back({Urgency::warning, "<p>Warning: " + as_code(warning) + "</p>\n\n"});
  }
  for (const auto& change : items_at(report, {"changes"})) {
    parts.push_back({urgency_of(change, Urgency::change),
                     change_section(change, several, "<p>This diff is too long for a comment.</p>\n"), &change});
  }
  for (const auto& object : items_at(report, {"unchanged"})) {
    parts.push_back(
        {urgency_of(object, Urgency::finding),
         change_section(object, several, "<p>Its manifest does not change, but the sync writes it.</p>\n")});
  }
  std::ranges::stable_sort(parts, {}, &CommentPart::urgency);
  return parts;
}

}  // namespace

std::string format_markdown(const Json& report) {
  const auto applications = items_at(report, {"applications"});
  const bool several = applications.size() != 1 || report.contains("skipped");
  std::string subject =
      applications.empty() ? "" : " of " + as_code(printable(text_at(applications.front(), {"name"})));
  if (applications.size() > 1) subject += fmt::format(" and {} more", applications.size() - 1);
  std::string text = fmt::format("<h3>Preview{}</h3>\n\n**{}**\n\n", subject, summary_line(report));

  // Every part gets its heading before any gets its diff. Errors and warnings must leave room for what follows them.
  std::vector<CommentPart> parts = comment_parts(report, several);
  std::map<Urgency, std::size_t> sizes;
  std::size_t size = text.size();
  std::size_t left_out = 0;
  for (CommentPart& part : parts) {
    const bool is_capped = part.urgency == Urgency::error || part.urgency == Urgency::warning;
    if (size + part.text.size() > comment_size_limit ||
        (is_capped && sizes[part.urgency] + part.text.size() > comment_size_limit / 4)) {
      part = {part.urgency, ""};
      ++left_out;
    }
    sizes[part.urgency] += part.text.size();
    size += part.text.size();
  }
  for (CommentPart& part : parts) {
    if (part.change != nullptr) {
      std::string whole = change_section(*part.change, several, fenced_diff(text_at(*part.change, {"diff"})));
      if (const std::size_t grown = size - part.text.size() + whole.size(); grown <= comment_size_limit) {
        size = grown;
        part.text = std::move(whole);
      }
    }
    text += part.text;
  }
  if (left_out > 0) text += fmt::format("{} more changes and warnings do not fit in a comment.\n", left_out);
  return text;
}

}  // namespace projectgate::diff
