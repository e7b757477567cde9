#include "audit/conditions.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "audit/applications.h"
#include "base/text.h"
#include "policy/model/glob.h"

namespace projectgate::audit {
namespace {

constexpr std::string_view condition_type = "PolicyWarning";
constexpr std::size_t most_examples = 3;
constexpr std::size_t longest_example = 250;
constexpr std::size_t longest_kinds = 200;
constexpr std::string_view many_kinds = "many kinds";
constexpr int most_attempts = 4;

// The message is the only record of what an earlier audit found. Its first brackets hold the kinds.
bool tells_of_unread_kind(std::string_view summary, const std::vector<Gap>& gaps) {
  const std::string_view from_kinds = summary.substr(summary.find('[') + 1);
  const std::vector<std::string_view> kinds = split(from_kinds.substr(0, from_kinds.find(']')), ',');
  return std::ranges::any_of(gaps, [&](const Gap& gap) {
    const auto is_unread = [&](std::string_view kind) {
      return kind == many_kinds || name_glob_matches(gap.kinds, trim(kind));
    };
    return !gap.is_lookup && std::ranges::any_of(kinds, is_unread);
  });
}

// Null if it is gone. By a list, so that the account needs no `get`.
kube::ApiResult<JsonView> read_again(const kube::Client& hub, const JsonView& application) {
  const JsonView metadata = application["metadata"];
  JsonView latest;
  TRY(kube::list(hub, {kube::resources::applications, std::string(metadata["namespace"].text())},
                 kube::only_named(std::string(metadata["name"].text())), [&](const JsonView& item) {
                   latest = item;
                   return Result<void>{};
                 }));
  return latest;
}

}  // namespace

Conditions::Conditions(const GateOptions& gate)
    : argocd_namespace_(gate.argocd_namespace),
      signature_(fmt::format("projectgate audit (cluster {}, namespace {}): ",
                             gate.cluster.name.empty() ? gate.cluster.server : gate.cluster.name, gate.own_namespace)) {
}

void Conditions::add(const Judgement& judgement) {
  for (const Finding& finding : judgement.findings) {
    Tally& tally = by_app_[judgement.app];
    ++tally.findings;
    if (finding.mode == Mode::enforce) ++tally.denying;
    tally.kinds.insert(qualified_kind(judgement.group, judgement.kind));
    const std::string example = fmt::format("{}, rule {}: {}", judgement.title, finding.rule, finding.message);
    tally.examples.emplace(finding.mode, shortened(printable(example), longest_example));
    if (tally.examples.size() > most_examples) tally.examples.erase(std::prev(tally.examples.end()));
  }
}

// Empty if the Application has no findings.
std::string Conditions::message_for(const std::string& app) const {
  const auto found = by_app_.find(app);
  if (found == by_app_.end()) return {};
  const Tally& tally = found->second;
  const std::string kinds = join(tally.kinds, ", ");
  const std::size_t left_out = tally.findings - tally.examples.size();
  return fmt::format("{}{}, {} denying [{}]. {}{}", signature_, counted(tally.findings, "finding"), tally.denying,
                     kinds.size() <= longest_kinds ? std::string_view(kinds) : many_kinds,
                     join(tally.examples, " | ", &std::pair<Mode, std::string>::second),
                     left_out > 0 ? fmt::format(" | and {} more", left_out) : "");
}

kube::ApiResult<void> Conditions::update(const kube::Client& hub, const JsonView& application, const ScanOptions& scan,
                                         const std::vector<Gap>& gaps) const {
  const Application read = read_application(application);
  if (!scan.includes(read.project)) return {};
  const std::string message = message_for(app_name(read, argocd_namespace_));

  std::vector<JsonView> others;
  std::vector<std::string_view> own;
  for (const JsonView& condition : application["status"]["conditions"].items()) {
    const std::string_view text = condition["message"].text();
    if (condition["type"].text() != condition_type || !text.starts_with(signature_)) {
      others.push_back(condition);
    } else if (tells_of_unread_kind(text.substr(signature_.size()), gaps)) {
      return {};
    } else {
      own.push_back(text);
    }
  }
  if (message.empty() ? own.empty() : own.size() == 1 && own.front() == message) return {};

  Json conditions;  // null removes the field
  for (const JsonView& condition : others) conditions.push_back(condition.to_json());
  if (!message.empty()) {
    conditions.push_back({{"type", condition_type},
                          {"message", message},
                          {"lastTransitionTime", format_timestamp(std::chrono::system_clock::now())}});
  }
  // The patch replaces the whole list, so it must fail if anyone has written since the list was read.
  const Json patch = {{"metadata", {{"resourceVersion", application["metadata"]["resourceVersion"].text()}}},
                      {"status", {{"conditions", std::move(conditions)}}}};
  TRY(hub.patch({kube::resources::applications, read.namespace_name, read.name}, kube::PatchType::merge, patch));
  return {};
}

Result<void> Conditions::publish(const kube::Client& hub, const ScanOptions& scan, const std::vector<Gap>& gaps) const {
  const auto update_despite_conflicts = [&](JsonView application) -> kube::ApiResult<void> {
    for (int attempt = 1; !application.is_null(); ++attempt) {
      auto updated = update(hub, application, scan, gaps);
      if (updated || updated.error().status == 404) break;
      if (updated.error().status != 409 || attempt == most_attempts) return updated;
      application = TRY(read_again(hub, application));
    }
    return {};
  };
  std::size_t failures = 0;
  std::string first_failure;
  TRY(for_each_application(hub, argocd_namespace_, [&](const JsonView& application) {
    const auto updated = update_despite_conflicts(application);
    if (!updated && ++failures == 1) first_failure = updated.error().message;
    return Result<void>{};
  }));
  if (failures == 0) return {};
  return fail("the conditions of {} could not be updated: {}", counted(failures, "Application"), first_failure);
}

}  // namespace projectgate::audit
