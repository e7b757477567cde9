#include "webhook/verdict_report.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"

namespace projectgate::webhook {
namespace {

std::vector<std::string> findings_in(Mode mode, const Verdict& verdict) {
  std::vector<std::string> lines;
  for (const Finding& finding : verdict.findings) {
    if (finding.mode == mode) lines.push_back(describe(finding));
  }
  return lines;
}

std::string distinct_values(std::span<const Candidate> candidates, std::string Candidate::*field) {
  std::vector<std::string> values;
  for (const Candidate& candidate : candidates) {
    if (!contains(values, candidate.*field)) values.push_back(candidate.*field);
  }
  return join(values, ",");
}

using LogField = LogFields::value_type;

// Without a Json in between, since every denial pays for its line.
void log_write(void (*log)(std::string_view, LogFields), std::string_view message, const Review& review,
               const auto&... more) {
  const Request& request = review.request;
  log(message, {{"uid", review.uid},
                {"operation", name_of(request.operation)},
                {"group", request.group},
                {"kind", request.kind},
                {"namespace", request.namespace_name},
                {"name", request.name},
                {"user", request.actor.user},
                {"dry_run", request.dry_run ? "true" : "false"},
                more...});
}

void log_findings(const Review& review, std::span<const Candidate> judges, const Verdict& verdict) {
  const auto with_mode = [](const Finding& each) { return fmt::format("[{}] {}", name_of(each.mode), describe(each)); };
  const char* if_allowed = std::ranges::count(verdict.findings, Mode::warn, &Finding::mode) > 0 ? "warned" : "audited";
  const auto existing = std::ranges::count_if(verdict.findings, &Finding::is_existing);
  log_write(log_warning, verdict.allowed ? if_allowed : "denied", review,
            LogField{"project", distinct_values(judges, &Candidate::project)},
            LogField{"app", distinct_values(judges, &Candidate::app)},
            LogField{"findings", shortened(join(verdict.findings, "; ", with_mode), limits::denial)},
            LogField{"existing_violations", std::to_string(existing)});
}

}  // namespace

Answer verdict_answer(const Verdict& verdict) {
  return {.allowed = verdict.allowed,
          .message = shortened(join(findings_in(Mode::enforce, verdict), "; "), limits::denial),
          .warnings = findings_in(Mode::warn, verdict)};
}

void log_verdict(const Review& review, std::span<const Candidate> judges, const Verdict& verdict) {
  if (!verdict.findings.empty()) log_findings(review, judges, verdict);
  for (const UsedException& used : verdict.exceptions) {
    log_write(log_info, "excepted", review, LogField{"project", used.project},
              LogField{"app", distinct_values(judges, &Candidate::app)}, LogField{"policy", used.policy},
              LogField{"rule", used.rule}, LogField{"reason", shortened(used.reason, limits::kib)},
              LogField{"expires", used.expires ? format_timestamp(*used.expires) : ""});
  }
}

}  // namespace projectgate::webhook
