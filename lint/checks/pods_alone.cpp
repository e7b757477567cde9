#include <algorithm>
#include <set>

#include "base/text.h"
#include "lint/checks/checks.h"
#include "lint/infer/paths_read.h"
#include "policy/model/workloads.h"

namespace projectgate::lint {
namespace {

std::vector<std::string> paths_of_entry(const Entry& entry) {
  std::vector<std::string> paths;
  for (const Validation& each : entry.validations) append(paths, paths_read(each.jq, entry.defs ? *entry.defs : ""));
  return paths;
}

// What a workload's template says too, unlike a Pod's name or who writes it.
bool is_in_template(std::string_view path) {
  constexpr std::array starts = {".spec", ".metadata.labels", "podspec", "podtemplate", "containers", "images"};
  return std::ranges::any_of(starts, [&](const char* start) { return path.starts_with(start); });
}

// The same for `images` as for `.spec.template.spec.containers[]?.image`.
std::string last_field_of(std::string path) {
  while (!path.empty() && (!is_alphanumeric(path.back()) || path.back() == 's')) path.pop_back();
  return path.substr(path.find_last_of(". \"") + 1);
}

bool selects_other_workload(const Entry& entry) {
  return std::ranges::any_of(builtin_workloads(), [&](const GroupKind& each) {
    return each.kind != "Pod" && selects_kind(entry, each.group, each.kind);
  });
}

bool admits_other_workloads(const EntryLists& lists) {
  const EntryList& whitelist = lists[ListKind::namespace_whitelist];
  return !whitelist || std::ranges::any_of(*whitelist, selects_other_workload);
}

// Whether some entry asks of another workload about one of the same fields.
bool has_counterpart(const EntryLists& lists, const std::set<std::string>& fields) {
  const auto is_counterpart = [&](const Entry& entry) {
    return entry.rule_set.empty() && selects_other_workload(entry) &&
           std::ranges::any_of(paths_of_entry(entry),
                               [&](const std::string& path) { return fields.contains(last_field_of(path)); });
  };
  return std::ranges::any_of(all_list_kinds,
                             [&](ListKind list) { return std::ranges::any_of(lists.entries(list), is_counterpart); });
}

}  // namespace

void check_pods_alone(const EntryUnderCheck& subject, const Reporter& report) {
  const Entry& entry = subject.entry;
  if (entry.kind != "Pod" || !selects_kind(entry, "", "Pod") || is_cluster_list(subject.list)) return;
  if (is_restricted(entry.name) || !applies_to(entry, Operation::create)) return;
  const std::vector<std::string> paths = paths_of_entry(entry);
  std::set<std::string> fields;
  for (const std::string& path : paths) {
    if (is_in_template(path)) fields.insert(last_field_of(path));
  }
  if (fields.empty() || contains(paths, ".kind")) return;
  const auto closes_the_way = [&](const EntryLists* lists) {
    return !admits_other_workloads(*lists) || has_counterpart(*lists, fields);
  };
  if (std::ranges::any_of(subject.neighbours, closes_the_way)) return;
  report.add(Severity::warning, "pods-alone",
             "only the Pods that Argo CD itself writes meet these rules, and not those of a Deployment or of other "
             "workloads; {} `selects: workloads` in place of group and kind, and read the pod through `podspec`, "
             "`podtemplate` or `containers`",
             is_whitelist(subject.list) ? "add an entry to `require` in a ProjectPolicy, with"
             : subject.is_inline        ? "move the entry to a ProjectPolicy, write"
                                        : "write");
}

// Each kind keeps its pod in another place, and a path that misses it gives null.
void check_path_to_pod(const RuleUnderCheck& rule, const Reporter& report) {
  if (rule.entry.workloads.empty() || rule.facts.asks_kind()) return;
  const auto& types = builtin_schemas().types;
  std::set<std::string_view> ways;
  std::string example;
  for (const JqFacts::Access& access : rule.facts.accesses) {
    if (access.owner.path != ".spec") continue;
    const bool is_of_pod = types.at("core.v1.PodSpec").fields.contains(access.name) &&
                           !types.at("batch.v1.JobSpec").fields.contains(access.name);
    if (!is_of_pod && access.name != "template" && access.name != "jobTemplate") continue;
    ways.insert(is_of_pod ? std::string_view("pod") : access.name);
    example = access.name;
  }
  if (ways.size() != 1 || example == "jobTemplate") return;
  const bool is_template = example == "template";
  report.add(Severity::warning, "pods-alone", "`.spec.{}` is null in {}, which the entry selects too; write `{}`",
             example, is_template ? "a Pod and a CronJob" : "a Deployment and the other workloads",
             is_template ? "podtemplate" : "podspec." + example);
}

}  // namespace projectgate::lint
