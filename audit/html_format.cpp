#include "audit/formats.h"
#include "base/embedded.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace projectgate::audit {
namespace {

// Every value is escaped here, so no caller can forget to.
template <typename... Values>
std::string markup(std::string_view pattern, const Values&... values) {
  return fmt::format(fmt::runtime(pattern), escape_markup(fmt::format("{}", values))...);
}

std::string html_opening() {
  return std::string(embedded::audit_page().front().text);
}

std::string html_entry(const Judgement& judgement, bool /*is_first*/) {
  const char* const tone = !judgement.allowed ? "denied" : judgement.findings.empty() ? "allowed" : "flagged";
  std::string row = markup(R"(<tr><td class="{}">{}</td><td>{}<small>{}</small></td>)", tone, status_of(judgement),
                           judgement.title, judgement.api_version());
  row += markup("<td>{}<small>project {}</small></td><td>", judgement.app, judgement.project);
  for (const auto& finding : judgement.findings) {
    row += markup("<p>{}<small>{} {} ({}{})</small></p>", finding.message, finding.policy, finding.rule,
                  name_of(finding.mode), finding.outcome == Outcome::error ? ", error" : "");
  }
  for (const auto& exception : judgement.exceptions) row += markup("<p>{}</p>", describe(exception));
  if (judgement.forecast) row += markup("<p><b>{}</b></p>", describe(*judgement.forecast));
  return row + "</td></tr>\n";
}

std::string gaps_section(const Summary& summary) {
  if (summary.gaps.empty()) return {};
  std::string html = R"(<section id="unreadable"><h2>Not read, so not judged</h2><table>)";
  for (const auto& gap : summary.gaps) html += markup("<tr><td>{}</td><td>{}</td></tr>\n", gap.what, gap.reason);
  return html + "</table></section>\n";
}

std::string rules_section(const Summary& summary) {
  if (summary.findings_by_rule.empty()) return {};
  std::string html = R"(<section id="rules"><h2>Findings by rule</h2><table><thead><tr><th>Project</th><th>Policy</th>)"
                     "<th>Rule</th><th>Mode</th><th>Findings</th><th>Existing</th></tr></thead><tbody>\n";
  for (const auto& [key, count] : summary.findings_by_rule) {
    const auto& [project, policy, rule, mode] = key;
    const auto existing = summary.existing_by_rule.find({project, policy, rule});
    const bool has_existing = mode != Mode::enforce && existing != summary.existing_by_rule.end();
    html += markup("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", project, policy,
                   rule, name_of(mode), count, has_existing ? existing->second : 0);
  }
  return html + "</tbody></table></section>\n";
}

std::string forecasts_section(const Summary& summary) {
  if (!summary.forecasts) return {};
  std::string html = markup(R"(<section id="forecasts"><h2>{}</h2><table>)", describe_forecasts(summary));
  for (const auto& [project, each] : *summary.forecasts) {
    html += markup("<tr><td>{}</td><td>{}</td></tr>\n", project, describe(each));
  }
  return html + "</table></section>\n";
}

std::string caveats(const Summary& summary) {
  std::string html = markup("<small>{}</small>\n", describe_blind_spots(summary.blind_spots));
  for (const auto& policy : summary.policies_without_project) {
    html += markup("<p class=\"flagged\">{}</p>\n", describe_policy_without_project(policy));
  }
  return html;
}

std::string html_closing(const Summary& summary) {
  return "</tbody></table></section>\n" +
         markup("<header><h1>projectgate audit</h1><time>{}</time><p id=\"totals\">{}</p>\n",
                format_timestamp(std::chrono::system_clock::now()), describe(summary)) +
         caveats(summary) + gaps_section(summary) + forecasts_section(summary) + rules_section(summary) +
         "</header>\n</body>\n</html>\n";
}

}  // namespace

const Format html_format = {html_opening, html_entry, html_closing};

}  // namespace projectgate::audit
