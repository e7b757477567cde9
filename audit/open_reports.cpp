#include "audit/open_reports.h"

#include <nlohmann/json.hpp>

#include <set>

#include "base/log.h"
#include "base/text.h"
#include "kube/list.h"

namespace projectgate::audit {
namespace {

const kube::Resource report_resource{"openreports.io", "v1alpha1", "reports", "Report"};
constexpr const char* installation_label = "projectgate.dev/audited-from";
constexpr std::size_t longest_message = 1024;

using ReportNames = std::set<std::pair<std::string, std::string>>;  // namespace and name

std::string_view result_word(const Finding& finding) {
  if (finding.outcome == Outcome::error) return "error";
  return finding.mode == Mode::enforce ? "fail" : "warn";
}

Json result_of(const Judgement& judgement, const std::string& policy, const std::string& rule, std::string_view word,
               std::string_view message) {
  Json resource = {{"apiVersion", judgement.api_version()}, {"kind", judgement.kind}, {"name", judgement.name}};
  if (!judgement.namespace_name.empty()) resource["namespace"] = judgement.namespace_name;
  return {{"source", "projectgate"},
          {"policy", policy.empty() ? "projectgate" : policy},
          {"rule", rule},
          {"result", word},
          {"message", shortened(message, longest_message)},
          {"resources", Json::array({resource})},
          {"properties", {{"project", judgement.project}}}};
}

Json result_of(const Judgement& judgement, const Finding& finding) {
  Json result = result_of(judgement, finding.policy, finding.rule, result_word(finding), finding.message);
  result["properties"]["mode"] = name_of(finding.mode);
  if (finding.is_existing) result["properties"]["existing"] = "true";
  return result;
}

// Not a `skip`, which says that the audit was incomplete.
Json result_of(const Judgement& judgement, const UsedException& exception) {
  Json result = result_of(judgement, exception.policy, exception.rule, "pass", describe(exception));
  result["properties"]["excepted"] = "true";
  return result;
}

// A tenant may read its Report, so this names no object: that could be another tenant's.
Json result_of(const std::vector<Gap>& gaps) {
  return {{"source", "projectgate"},
          {"policy", "projectgate"},
          {"rule", "unreadable"},
          {"result", "skip"},
          {"message", fmt::format("The audit could not read {} of the cluster's kinds or objects; its log names them.",
                                  gaps.size())}};
}

// An object's name is at most 253 characters, and an Application's may already be.
std::string report_name(const std::string& app) {
  const std::string name = "projectgate-" + app;
  return name.size() <= 253 ? name : "projectgate-" + sha256_hex(app);
}

kube::ApiResult<ReportNames> existing_reports(const kube::Client& client, const ReportPlacement& placement) {
  const std::string& own_namespace = placement.own_namespace;
  ReportNames names;
  const kube::ListOptions options = {.label_selector = fmt::format("{}={}", installation_label, own_namespace),
                                     .metadata_only = true};
  TRY(kube::list(client, {report_resource, placement.beside_application ? "" : own_namespace}, options,
                 [&](const JsonView& item) {
                   names.emplace(item["metadata"]["namespace"].text(), item["metadata"]["name"].text());
                   return Result<void>{};
                 }));
  return names;
}

}  // namespace

void OpenReports::add(const Judgement& judgement) {
  Tally& tally = by_app_[judgement.app];
  if (judgement.findings.empty()) ++tally.counts["pass"];
  for (const auto& finding : judgement.findings) {
    ++tally.counts[result_word(finding)];
    if (tally.results.size() < most_results) tally.results.push_back(to_text(result_of(judgement, finding)));
  }
  for (const auto& exception : judgement.exceptions) {
    if (tally.exceptions.size() < most_results) tally.exceptions.push_back(to_text(result_of(judgement, exception)));
  }
}

Json OpenReports::report_of(const std::string& app, const Tally& tally, const std::vector<Gap>& gaps) const {
  const auto parts = split(app, '/');
  const std::string app_name(parts.back());
  const std::string app_namespace(parts.size() > 1 ? parts.front() : std::string_view(placement_.argocd_namespace));

  Json summary = {{"pass", 0}, {"fail", 0}, {"warn", 0}, {"error", 0}, {"skip", gaps.empty() ? 0 : 1}};
  for (const auto& [word, count] : tally.counts) summary[std::string(word)] = count;
  Json results = Json::array();
  for (const auto& text : tally.results) results.push_back(parse_json(text).value_or(Json::object()));
  for (const auto& text : tally.exceptions) {
    if (results.size() < most_results) results.push_back(parse_json(text).value_or(Json::object()));
  }
  if (!gaps.empty()) results.push_back(result_of(gaps));

  const bool beside = placement_.beside_application;
  return {
      {"apiVersion", report_resource.api_version()},
      {"kind", report_resource.kind},
      {"metadata",
       {{"name", report_name(beside ? app_name : app_namespace + "." + app_name)},
        {"namespace", beside ? app_namespace : placement_.own_namespace},
        {"labels", {{"app.kubernetes.io/managed-by", "projectgate"}, {installation_label, placement_.own_namespace}}}}},
      {"source", "projectgate"},
      {"scope",
       {{"apiVersion", kube::resources::applications.api_version()},
        {"kind", "Application"},
        {"namespace", app_namespace},
        {"name", app_name}}},
      {"configuration", {{"limits", {{"maxResults", most_results}}}}},
      {"summary", std::move(summary)},
      {"results", std::move(results)}};
}

Result<void> OpenReports::publish(const kube::Client& client, const std::vector<Gap>& gaps) const {
  auto existing = existing_reports(client, placement_);
  if (!existing && existing.error().status == 404) {
    log_warning("no Reports are written: the CRD reports.openreports.io is not installed");
    return {};
  }
  ReportNames stale = TRY(std::move(existing));
  std::size_t failures = 0;
  const auto note = [&](const auto& outcome) {
    if (outcome || outcome.error().status == 404) return;
    ++failures;
    log_error("cannot update a Report", {{"error", outcome.error().message}});
  };
  for (const auto& [app, tally] : by_app_) {
    const Json report = report_of(app, tally, gaps);
    const kube::Ref ref{report_resource, namespace_in(report), name_in(report)};
    stale.erase({ref.namespace_name, ref.name});
    note(client.apply(ref, report, {.force = true}));
  }
  for (const auto& [namespace_name, name] : stale) note(client.remove({report_resource, namespace_name, name}));
  if (failures > 0) return fail("{} Reports could not be updated", failures);
  return {};
}

}  // namespace projectgate::audit
