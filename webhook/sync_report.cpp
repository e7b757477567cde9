#include "webhook/sync_report.h"

#include <nlohmann/json.hpp>

#include <array>

#include "base/log.h"
#include "base/text.h"

namespace projectgate::webhook {
namespace {

// The API server cuts all warnings short once they pass 4 KiB together.
constexpr std::size_t most_sync_warnings = 20;
constexpr std::size_t most_events_per_mode = 20;
constexpr std::size_t most_logged_findings = 200;

std::vector<std::string> finding_lines(const PlanVerdict& verdict, Mode mode) {
  std::vector<std::string> lines;
  for (const JudgedObject& object : verdict.findings) {
    for (const Finding& finding : object.findings) {
      if (finding.mode == mode) lines.push_back(fmt::format("{}: {}", printable(object.title), describe(finding)));
    }
  }
  return lines;
}

std::vector<std::string> at_most(std::size_t count, std::vector<std::string> lines) {
  if (lines.size() <= count) return lines;
  const std::size_t more = lines.size() - count;
  lines.resize(count);
  lines.push_back(fmt::format("and {} more; `projectgate check` on the manifests lists them all", more));
  return lines;
}

std::string refusal_message(const PlanVerdict& verdict) {
  std::vector<std::string> lines = finding_lines(verdict, Mode::enforce);
  std::size_t fitting = 0;
  for (std::size_t size = 0; fitting < lines.size(); ++fitting) {
    lines[fitting] = shortened(lines[fitting], limits::denial / 8);
    size += lines[fitting].size() + 3;
    if (size > limits::denial) break;
  }
  return fmt::format("this sync was refused, and nothing was applied:\n- {}{}",
                     join(at_most(fitting, std::move(lines)), "\n- "),
                     verdict.is_complete ? "" : "\nThere was no time to judge the other objects.");
}

std::string unplanned_message(const SyncDecision& decision) {
  return fmt::format(fmt::runtime(decision.allowed ? "this sync was not judged whole, only write by write: {}"
                                                   : "this sync was refused, because it could not be judged whole: {}"),
                     decision.no_plan.value().message);
}

std::string initiator_of(const Request& request) {
  const JsonView initiator = request.object["operation"]["initiatedBy"];
  const std::string_view user = initiator["username"].text();
  return std::string(user.empty() && initiator["automated"].is_true() ? "automated" : user);
}

Json logged_findings(const PlanVerdict& verdict, std::size_t& count) {
  Json findings = Json::array();
  for (const JudgedObject& object : verdict.findings) {
    count += object.findings.size();
    for (Json& finding : to_json(object.findings)) {
      if (findings.size() == most_logged_findings) break;
      finding.update({{"group", object.group},
                      {"kind", object.kind},
                      {"namespace", object.namespace_name},
                      {"name", object.name}});
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

Json logged_exception(const UsedException& exception) {
  return {{"project", exception.project},
          {"policy", exception.policy},
          {"rule", exception.rule},
          {"reason", shortened(exception.reason, limits::kib)},
          {"expires", exception.expires ? format_timestamp(*exception.expires) : ""}};
}

}  // namespace

std::string_view name_of(SyncDecision::Outcome outcome) {
  constexpr std::array names = {"allowed", "warned", "refused", "unplanned", "skipped"};
  return names[static_cast<std::size_t>(outcome)];
}

Answer sync_answer(const SyncDecision& decision) {
  Answer answer{.allowed = decision.allowed,
                .warnings = at_most(most_sync_warnings, finding_lines(decision.verdict, Mode::warn))};
  if (decision.no_plan) {
    (decision.allowed ? answer.warnings.emplace_back() : answer.message) = unplanned_message(decision);
  } else if (!decision.allowed) {
    answer.message = refusal_message(decision.verdict);
  }
  return answer;
}

std::vector<plans::Event> sync_events(const SyncDecision& decision, const Request& request,
                                      const SyncOperation& operation) {
  std::vector<plans::Event> events;
  const auto add = [&](const char* reason, std::string message, bool is_warning) {
    events.push_back({.namespace_name = operation.namespace_name,
                      .application = operation.name,
                      .uid = std::string(request.object["metadata"]["uid"].text()),
                      .reason = reason,
                      .message = std::move(message),
                      .is_warning = is_warning});
  };
  const std::string revision = operation.manifests.empty()
                                   ? "Revision " + shortened(printable(join(operation.revisions, ", ")), limits::kib)
                                   : "Local manifests";
  if (decision.no_plan) {
    add("SyncUnplanned", fmt::format("{}: {}", revision, unplanned_message(decision)), true);
  } else if (!decision.allowed) {
    add("SyncRefused", fmt::format("{}: {}", revision, refusal_message(decision.verdict)), true);
  }
  // One for each finding, without the revision: a self-heal selects other objects each time, but finds the same.
  for (const Mode mode : {Mode::warn, Mode::audit}) {
    for (const std::string& line : at_most(most_events_per_mode, finding_lines(decision.verdict, mode))) {
      add(mode == Mode::warn ? "PolicyWarning" : "PolicyAudit", shortened(line, 2 * limits::kib), mode == Mode::warn);
    }
  }
  return events;
}

void log_sync(const SyncDecision& decision, const Review& review, const SyncOperation& operation,
              std::string_view app) {
  const Request& request = review.request;
  std::size_t finding_count = 0;
  Json findings = logged_findings(decision.verdict, finding_count);
  Json fields = {
      {"uid", review.uid},
      {"result", name_of(decision.outcome)},
      {"allowed", decision.allowed},
      {"app", app},
      {"project", operation.project},
      {"initiated_by", shortened(initiator_of(request), limits::kib)},
      {"user", request.actor.user},
      {"repository", shortened(join(repositories_of(operation), ","), 4 * limits::kib)},
      {"revision", operation.manifests.empty() ? shortened(join(operation.revisions, ","), limits::kib) : "local"},
      {"dry_run", operation.dry_run || request.dry_run},
      {"objects", decision.verdict.objects},
      {"cause", decision.no_plan ? decision.no_plan->cause_name() : decision.why_skipped},
      {"error", decision.no_plan ? decision.no_plan->message : ""},
      {"finding_count", finding_count},
      {"findings", std::move(findings)}};
  for (const UsedException& exception : decision.verdict.exceptions) {
    if (fields["exceptions"].size() < most_logged_findings) fields["exceptions"].push_back(logged_exception(exception));
  }
  log_record(finding_count > 0 || decision.no_plan ? LogLevel::warning : LogLevel::info, "sync", fields);
}

}  // namespace projectgate::webhook
