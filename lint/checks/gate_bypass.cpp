#include <algorithm>

#include "base/text.h"
#include "lint/checks/checks.h"
#include "lint/destinations.h"

namespace projectgate::lint {
namespace {

template <typename Predicate>
bool any_selects(std::span<const Entry> entries, const Request& write, Predicate counts) {
  return std::ranges::any_of(entries, [&](const Entry& entry) { return selects(entry, write) && counts(entry); });
}

// Whether the entry's conditions may be there to keep this write out. A rule about labels or images, written for
// every namespace, is one that the tenant can simply meet.
bool is_aimed_at(const Entry& entry, const Request& write) {
  const bool configures = write.group == "argoproj.io" || write.group == "projectgate.dev";
  const auto asks_where = [](const Validation& validation) { return has_text(validation.jq, "namespace"); };
  return entry.validations.empty() || (configures && entry.group == write.group) ||
         is_restricted(entry.namespace_name) || std::ranges::any_of(entry.validations, asks_where);
}

// Whether the lists leave the tenant a way to make the write. A validation that is aimed at it is trusted to stop it.
bool may_allow(const EntryLists& lists, const Request& write, Mode mode, bool gated) {
  const bool namespaced = !write.namespace_name.empty();
  const auto stops = [&](const Entry& entry) {
    return entry.mode.value_or(mode) == Mode::enforce && applies_to(entry, write.operation) &&
           (gated || !entry.extended) && is_aimed_at(entry, write);
  };
  if (any_selects(lists.entries(namespaced ? ListKind::namespace_blacklist : ListKind::cluster_blacklist), write,
                  stops) ||
      any_selects(lists.entries(ListKind::require), write, stops)) {
    return false;
  }
  const EntryList& whitelist = lists[namespaced ? ListKind::namespace_whitelist : ListKind::cluster_whitelist];
  return !whitelist || mode != Mode::enforce || any_selects(*whitelist, write, [&](const Entry& entry) {
    return !gated || entry.validations.empty() || !applies_to(entry, write.operation) || !is_aimed_at(entry, write);
  });
}

struct Target {
  const char* group;
  const char* kind;
  const char* name = "any";
};

// A pod may run under any ServiceAccount of its namespace, and a RoleBinding or a Secret can give as much.
std::vector<Target> with_powerful_kinds(const Surroundings& surroundings, std::vector<Target> targets) {
  for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"}) targets.push_back({"apps", kind});
  for (const char* kind : {"Job", "CronJob"}) targets.push_back({"batch", kind});
  for (const char* kind : {"Pod", "Secret"}) targets.push_back({"", kind});
  targets.push_back({"rbac.authorization.k8s.io", "RoleBinding"});
  for (const Policy* policy : surroundings.policies) {
    for (const GroupKind& each : policy->workloads) targets.push_back({each.group.c_str(), each.kind.c_str()});
  }
  return targets;
}

// The kinds among `targets` that the project may write in a namespace or, for "", outside any.
// `policies` is null for writes that the webhook never sees, which only Argo CD's own checks can stop.
std::string open_kinds(const std::vector<Target>& targets, const std::string& namespace_name, const Project& project,
                       const std::vector<const Policy*>* policies) {
  const bool reachable = namespace_name.empty() ? project.lists[ListKind::cluster_whitelist].has_value()
                                                : permits_destination(project, {}, namespace_name);
  if (!reachable) return {};
  std::vector<std::string> kinds;
  for (const Target& target : targets) {
    const Request write{.operation = Operation::update,
                        .group = target.group,
                        .kind = target.kind,
                        .name = target.name,
                        .namespace_name = namespace_name};
    const auto allows = [&](const Policy* policy) { return may_allow(policy->lists, write, policy->mode, true); };
    const bool gated = policies != nullptr;
    if (may_allow(project.lists, write, Mode::enforce, gated) && (!gated || std::ranges::all_of(*policies, allows))) {
      kinds.emplace_back(target.kind);
    }
  }
  constexpr std::size_t most_named = 3;
  const std::size_t others = kinds.size() - std::min(kinds.size(), most_named);
  kinds.resize(kinds.size() - others);
  return join(kinds, ", ") + (others > 0 ? " and more" : "");
}

}  // namespace

void check_gate_bypass(const Project& project, const Surroundings& surroundings, const Reporter& report) {
  const auto warn = [&](const std::string& kinds, std::string_view place, std::string_view fix) {
    if (kinds.empty()) return;
    report.add(Severity::warning, "gate-bypass", "project {} can switch the gate off, since it may write {}{}; {}",
               json_quoted(project.name), kinds, place, fix);
  };

  warn(open_kinds({{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "projectgate"},
                   {"admissionregistration.k8s.io", "MutatingWebhookConfiguration", "projectgate"}},
                  "", project, nullptr),
       "", "add {group: admissionregistration.k8s.io, kind: \"*\"} to the AppProject's clusterResourceBlacklist");
  warn(open_kinds(with_powerful_kinds(surroundings, {{"", "Service", "projectgate"}}), surroundings.own_namespace,
                  project, nullptr),
       " in projectgate's namespace", how_to_exclude(project, surroundings.own_namespace));
  warn(open_kinds(with_powerful_kinds(surroundings, {{"projectgate.dev", "ProjectPolicy", project.name.c_str()},
                                                     {"argoproj.io", "AppProject", project.name.c_str()},
                                                     {"argoproj.io", "Application", project.name.c_str()},
                                                     {"argoproj.io", "ApplicationSet", project.name.c_str()},
                                                     {"", "ConfigMap", "argocd-cm"}}),
                  surroundings.argocd_namespace, project, &surroundings.policies),
       " in Argo CD's namespace",
       how_to_exclude(project, surroundings.argocd_namespace) + ", or limit what it may write there");
}

}  // namespace projectgate::lint
