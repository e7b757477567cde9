#include "webhook/gate.h"

#include <algorithm>
#include <map>

#include "base/log.h"
#include "base/text.h"
#include "policy/decide.h"
#include "policy/evaluation/harmless_update.h"
#include "webhook/review.h"

namespace projectgate::webhook {
namespace {

// Argo CD stores a denial in the Application's status, once per object.
constexpr std::size_t denial_size = 16 * limits::kib;

std::vector<std::string> findings_in(Mode mode, const Verdict& verdict) {
  std::vector<std::string> lines;
  for (const Finding& finding : verdict.findings) {
    if (finding.mode == mode) lines.push_back(describe(finding));
  }
  return lines;
}

Answer answer_for(const Verdict& verdict) {
  return {verdict.allowed, shortened(join(findings_in(Mode::enforce, verdict), "; "), denial_size),
          findings_in(Mode::warn, verdict)};
}

std::string distinct_values(const std::vector<Candidate>& candidates, std::string Candidate::*field) {
  std::vector<std::string> values;
  for (const Candidate& candidate : candidates) {
    if (!contains(values, candidate.*field)) values.push_back(candidate.*field);
  }
  return join(values, ",");
}

void log_findings(const Review& review, const Attribution& attribution, const Answer& answer, const Verdict& verdict) {
  const Request& request = review.request;
  const auto with_mode = [](const Finding& each) { return fmt::format("[{}] {}", name_of(each.mode), describe(each)); };
  const char* with_findings = answer.warnings.empty() ? "audited" : "warned";
  log_warning(answer.allowed ? with_findings : "denied",
              {{"uid", review.uid},
               {"operation", name_of(request.operation)},
               {"group", request.group},
               {"kind", request.kind},
               {"namespace", request.namespace_name},
               {"name", request.name},
               {"user", request.actor.user},
               {"dry_run", request.dry_run ? "true" : "false"},
               {"project", distinct_values(attribution.candidates, &Candidate::project)},
               {"app", distinct_values(attribution.candidates, &Candidate::app)},
               {"findings", shortened(join(verdict.findings, "; ", with_mode), denial_size)}});
}

// Whether Argo CD may know of an Application or a project that the watch has yet to deliver.
bool may_be_behind(const Attribution& attribution, const Snapshot& snapshot) {
  const auto unknown = [&](const Candidate& candidate) {
    return snapshot.projects->find(candidate.project) == nullptr;
  };
  return attribution.provisional || std::ranges::any_of(attribution.candidates, unknown);
}

// A busy cluster publishes many snapshots during one wait, and each must not cost more calls to the API server.
ObjectLookup remembering(const ObjectLookup& lookup) {
  if (!lookup) return {};
  return [&lookup, known = std::map<std::string, JsonView>()](const ObjectName& object) mutable {
    const auto [found, is_new] = known.try_emplace(
        fmt::format("{} {} {}/{}", object.api_version, object.kind, object.namespace_name, object.name));
    if (is_new) found->second = lookup(object);
    return found->second;
  };
}

}  // namespace

Attribution Gate::attribute_when_caught_up(const Request& request, std::shared_ptr<const Snapshot>& snapshot) {
  Attribution attribution = attribute(request, *snapshot, lookup_);
  if (catch_up_.count() == 0 || !may_be_behind(attribution, *snapshot) || is_harmless_update(request))
    return attribution;

  const Quota::Share place(waiting_, 1);
  const ObjectLookup lookup = remembering(lookup_);
  const auto deadline = std::chrono::steady_clock::now() + catch_up_;
  while (place && may_be_behind(attribution, *snapshot)) {
    auto newer = snapshots_.await_newer(*snapshot, deadline);
    if (!newer) break;
    snapshot = std::move(newer);
    attribution = attribute(request, *snapshot, lookup);
  }
  return attribution;
}

https::Response Gate::validate(std::string_view body) {
  const auto start = std::chrono::steady_clock::now();
  const auto review = parse_review(body);
  if (!review) {
    metrics_.count_invalid();
    log_warning("invalid review", {{"error", review.error().message}});
    return https::text_response(400, review.error().message);
  }
  auto snapshot = snapshots_.current();
  if (!snapshot) return https::text_response(503, "projectgate has not loaded its policies yet");

  const Attribution attribution = attribute_when_caught_up(review->request, snapshot);
  const Verdict verdict = decide(review->request, attribution, *snapshot);
  const Answer answer = answer_for(verdict);

  if (!verdict.findings.empty()) log_findings(*review, attribution, answer, verdict);
  metrics_.count(review->request, attribution, verdict, *snapshot);
  metrics_.observe(std::chrono::steady_clock::now() - start);
  return {.body = format_answer(review->uid, answer)};
}

}  // namespace projectgate::webhook
