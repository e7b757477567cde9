#include <algorithm>

#include "base/text.h"
#include "lint/checks.h"

namespace projectgate::lint {
namespace {

template <typename Predicate>
bool any_selects(const EntryList& entries, const Request& write, Predicate counts) {
  return entries && std::any_of(entries->begin(), entries->end(),
                                [&](const Entry& entry) { return selects(entry, write) && counts(entry); });
}

// Whether the lists allow the write whatever is in the object. A validation that runs is trusted to stop it.
bool always_allow(const EntryLists& lists, const Request& write, Mode mode, bool gated) {
  const bool namespaced = !write.namespace_name.empty();
  const auto stops = [&](const Entry& entry) {
    return entry.mode.value_or(mode) == Mode::enforce && applies_to(entry, write.operation) &&
           (gated || !entry.extended);
  };
  if (any_selects(lists[namespaced ? ListKind::namespace_blacklist : ListKind::cluster_blacklist], write, stops) ||
      any_selects(lists[ListKind::require], write, stops)) {
    return false;
  }
  const EntryList& whitelist = lists[namespaced ? ListKind::namespace_whitelist : ListKind::cluster_whitelist];
  return !whitelist || mode != Mode::enforce || any_selects(whitelist, write, [&](const Entry& entry) {
    return !gated || entry.validations.empty() || !applies_to(entry, write.operation);
  });
}

struct Target {
  const char* group;
  const char* kind;
  const char* name;
};

// The kinds among `targets` that the project may write in a namespace or, for "", outside any.
// `policies` is null for writes that the webhook never sees, which only Argo CD's own checks can stop.
std::string open_kinds(std::initializer_list<Target> targets, const std::string& namespace_name, const Project& project,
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
    const auto allows = [&](const Policy* policy) { return always_allow(policy->lists, write, policy->mode, true); };
    const bool gated = policies != nullptr;
    if (always_allow(project.lists, write, Mode::enforce, gated) &&
        (!gated || std::all_of(policies->begin(), policies->end(), allows))) {
      kinds.emplace_back(target.kind);
    }
  }
  return join(kinds, ", ");
}

}  // namespace

void check_gate_bypass(const Project& project, const Surroundings& surroundings, const Reporter& report) {
  const auto warn = [&](const std::string& kinds, std::string_view place, std::string_view fix) {
    if (kinds.empty()) return;
    report.add(Severity::warning, "gate-bypass", "project {} can switch the gate off, since it may write {}{}; {}",
               json_quoted(project.name), kinds, place, fix);
  };
  const auto exclusion = [](const std::string& namespace_name) {
    return fmt::format("add the destination {{server: \"*\", namespace: \"!{}\"}}", namespace_name);
  };

  warn(open_kinds({{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "projectgate"},
                   {"admissionregistration.k8s.io", "MutatingWebhookConfiguration", "projectgate"}},
                  "", project, nullptr),
       "", "add {group: admissionregistration.k8s.io, kind: \"*\"} to the AppProject's clusterResourceBlacklist");
  warn(open_kinds({{"apps", "Deployment", "projectgate"}, {"", "Service", "projectgate"}, {"", "Pod", "projectgate"}},
                  surroundings.own_namespace, project, nullptr),
       " in projectgate's namespace", exclusion(surroundings.own_namespace));
  warn(open_kinds({{"projectgate.dev", "ProjectPolicy", project.name.c_str()},
                   {"argoproj.io", "AppProject", project.name.c_str()},
                   {"argoproj.io", "Application", project.name.c_str()},
                   {"", "ConfigMap", "argocd-cm"},
                   {"apps", "Deployment", "argocd-server"}},
                  surroundings.argocd_namespace, project, &surroundings.policies),
       " in Argo CD's namespace", exclusion(surroundings.argocd_namespace) + ", or limit what it may write there");
}

}  // namespace projectgate::lint
