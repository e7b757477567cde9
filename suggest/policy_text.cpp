#include "suggest/policy_text.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "policy/model/kinds.h"
#include "suggest/yaml_lines.h"

namespace projectgate::suggest {
namespace {

// A kind that no manifest holds, but that Argo CD's UI writes if the project has the parent.
struct Offspring {
  std::string_view parent_group;
  std::string_view parent;
  std::string_view group;
  std::string_view kind;
  bool is_made_by_action = false;  // otherwise a controller makes it, and the UI only deletes it
};

constexpr std::array<Offspring, 13> offspring = {{
    {"", "ReplicationController", "", "Pod"},
    {"apps", "DaemonSet", "", "Pod"},
    {"apps", "Deployment", "", "Pod"},
    {"apps", "Deployment", "apps", "ReplicaSet"},
    {"apps", "ReplicaSet", "", "Pod"},
    {"apps", "StatefulSet", "", "Pod"},
    {"argoproj.io", "CronWorkflow", "argoproj.io", "Workflow", true},
    {"argoproj.io", "Rollout", "", "Pod"},
    {"argoproj.io", "Rollout", "apps", "ReplicaSet"},
    {"argoproj.io", "WorkflowTemplate", "argoproj.io", "Workflow", true},
    {"batch", "CronJob", "", "Pod"},
    {"batch", "CronJob", "batch", "Job", true},
    {"batch", "Job", "", "Pod"},
}};

constexpr std::string_view crd_entry = R"(- group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  validation:
    - name: crd-group
      jq: .spec.group | IN($params.crdGroups[])
      message: The group of this CRD is not among the policy's crdGroups.)";

constexpr std::string_view namespace_entry = R"(- group: "*"
  kind: "*"
  operations: [CREATE, UPDATE, DELETE]
  validation:
    - name: known-namespace
      jq: $namespace | IN("", $params.namespaces[])
      message: This namespace is not among the policy's namespaces.)";

constexpr std::string_view delete_only_rule = R"(- name: delete-only
  jq: $operation == "DELETE"
  message: The project may delete objects of this kind, but not write them.)";

constexpr std::string_view host_rule = R"(- name: known-host
  jq: all(hosts; IN($params.otherHosts[]) or in_domain($params.domains))
  message: A host is neither in the policy's domains nor among its otherHosts.)";

std::vector<std::string> as_list(const std::set<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

// `more` is further fields, each after a comma.
std::string flow_entry(const Kind& kind, std::string_view more = {}) {
  return fmt::format("- {{group: {}, kind: {}{}}}", yaml_scalar(literal_glob(kind.group)),
                     yaml_scalar(literal_glob(kind.kind)), more);
}

class PolicyWriter {
 public:
  PolicyWriter(const Sample& sample, const Trial& trial, const Usage& usage)
      : sample_(sample), trial_(trial), usage_(usage) {}

  std::string write() {
    write_head();
    write_rule_sets();
    write_params();
    write_namespaced_kinds();
    write_cluster_kinds();
    write_requirements();
    return out_.text();
  }

 private:
  bool has_images() const { return !trial_.with_images.empty(); }
  bool has_hosts() const { return !trial_.with_hosts.empty(); }

  void write_head() {
    const std::size_t count = sample_.objects.size();
    out_.comment(0, fmt::format("Suggested from {} object{} in the {}. It allows what is there, wanted or not.", count,
                                count == 1 ? "" : "s", sample_.origin == Origin::cluster ? "cluster" : "manifests"));
    for (const std::string& blind_spot : sample_.blind_spots) out_.comment(0, blind_spot);
    const bool is_name_taken = std::ranges::any_of(sample_.setup, [&](const Document& each) {
      return is_project_policy(each.value()) && name_in(each.value()) == sample_.project;
    });
    if (is_name_taken) {
      out_.comment(0, fmt::format("The ProjectPolicy {} exists. This one is added to it, and does not replace it.",
                                  sample_.project));
    }
    out_.add(0, "apiVersion: projectgate.dev/v1alpha1\nkind: ProjectPolicy");
    out_.add(0, fmt::format("metadata: {{name: {}, namespace: {}}}\nspec:",
                            yaml_scalar(sample_.project + (is_name_taken ? "-suggested" : "")),
                            yaml_scalar(sample_.argocd_namespace)));
    out_.list(2, "projects", {sample_.project});
  }

  void write_rule_sets() {
    std::vector<std::string> names;
    for (const Setting& setting : trial_.passed) names.emplace_back(setting.rule_set);
    if (has_images()) names.emplace_back("allowed-registries");
    if (has_hosts() && usage_.other_hosts.empty()) names.emplace_back("ingress-hosts");
    if (!names.empty()) out_.list(2, "use", names);
    for (const TriedSetting& failed : trial_.failed) {
      out_.comment(
          2, fmt::format("Not {}: {} {} {}.", failed.setting.rule_set, some_of(failed.violators),
                         failed.violators.size() == 1 ? "breaks" : "break", some_of(as_list(failed.broken_rules))));
    }
    if (has_images() && has_hosts()) return;
    out_.comment(2, fmt::format("No kind below has {}. Before you add one that has, run suggest again.",
                                has_images() ? "hosts" : (has_hosts() ? "images" : "images or hosts")));
  }

  void write_params() {
    if (usage_.namespaces.empty() && usage_.crd_groups.empty()) return;
    out_.add(2, "params:");
    if (!usage_.namespaces.empty()) out_.list(4, "namespaces", as_list(usage_.namespaces));
    if (has_images()) {
      std::vector<std::string> globs;
      globs.reserve(usage_.registries.size());
      for (const std::string& registry : usage_.registries) globs.push_back(literal_glob(registry));
      out_.list(4, "registries", globs);
    }
    if (has_hosts()) {
      out_.comment(4, "Each domain covers the names below it.");
      out_.list(4, "domains", as_list(usage_.domains));
    }
    if (usage_.other_hosts.contains("*")) {
      out_.comment(4, R"("*" takes traffic for every host: a missing host name, or a default backend.)");
    }
    if (!usage_.other_hosts.empty()) out_.list(4, "otherHosts", as_list(usage_.other_hosts));
    if (!usage_.crd_groups.empty()) {
      out_.comment(4, "The project may overwrite and delete any CRD of these groups.");
      out_.list(4, "crdGroups", as_list(usage_.crd_groups));
    }
    for (const Setting& setting : trial_.passed) {
      if (!setting.param.empty()) out_.add(4, setting.param);
    }
  }

  // An entry for each kind. They share one rule, through an anchor.
  void write_entries(const std::set<Kind>& kinds, std::string_view anchor, std::string_view rule) {
    for (const Kind& kind : kinds) {
      if (kind != *kinds.begin()) {
        out_.add(4, flow_entry(kind, fmt::format(", validation: *{}", anchor)));
        continue;
      }
      out_.add(4,
               fmt::format("- group: {}\n  kind: {}\n  validation:{}", yaml_scalar(literal_glob(kind.group)),
                           yaml_scalar(literal_glob(kind.kind)), kinds.size() > 1 ? fmt::format(" &{}", anchor) : ""));
      out_.add(8, rule);
    }
  }

  void write_namespaced_kinds() {
    out_.add(2, usage_.namespaced_kinds.empty() ? "namespaceResourceWhitelist: []" : "namespaceResourceWhitelist:");
    for (const Kind& kind : usage_.namespaced_kinds) out_.add(4, flow_entry(kind));

    std::set<Kind> deleted;
    std::map<Kind, std::vector<std::string>> parents_of_made;
    for (const Offspring& each : offspring) {
      const Kind kind{std::string(each.group), std::string(each.kind)};
      const Kind parent{std::string(each.parent_group), std::string(each.parent)};
      if (!usage_.namespaced_kinds.contains(parent) || usage_.namespaced_kinds.contains(kind)) continue;
      if (each.is_made_by_action) {
        parents_of_made[kind].push_back(parent.kind);
      } else {
        deleted.insert(kind);
      }
    }
    if (!deleted.empty()) out_.comment(4, "So that these can be deleted in Argo CD's UI.");
    write_entries(deleted, "delete-only", delete_only_rule);
    for (const auto& [kind, parents] : parents_of_made) {
      const std::string parent = join(parents, " or ");
      out_.comment(4, fmt::format("For the action that runs a {} at once.", parent));
      write_entries({kind}, "",
                    fmt::format("- name: {}-from-action\n  jq: any(.metadata.ownerReferences[]?; .kind | IN({}))\n"
                                "  message: The project may write only a {} that a {} owns.",
                                lower_case(kind.kind), join(parents, ", ", json_quoted), kind.kind, parent));
    }
  }

  void write_cluster_kinds() {
    if (!sample_.has_applications && usage_.namespace_globs.empty()) {
      out_.comment(2, R"(CreateNamespace=true needs {group: "", kind: Namespace, name: NAME} here.)");
    }
    const bool is_empty = usage_.cluster_kinds.empty() && usage_.unscoped_kinds.empty() &&
                          usage_.namespace_globs.empty() && usage_.crd_groups.empty();
    out_.add(2, is_empty ? "clusterResourceWhitelist: []" : "clusterResourceWhitelist:");
    for (const std::string& glob : usage_.namespace_globs) {
      out_.add(4, flow_entry({"", "Namespace"}, ", name: " + yaml_scalar(glob)));
    }
    for (const Kind& kind : usage_.cluster_kinds) out_.add(4, flow_entry(kind));
    if (!usage_.crd_groups.empty()) out_.add(4, crd_entry);
    if (!usage_.unscoped_kinds.empty()) {
      out_.comment(4,
                   "Without their CRDs, the scope of these is unknown, so they are in both lists. Keep the right one.");
    }
    for (const Kind& kind : usage_.unscoped_kinds) out_.add(4, flow_entry(kind));
  }

  void write_requirements() {
    if (usage_.namespaces.empty()) return;
    out_.add(2, "require:");
    out_.add(4, namespace_entry);
    if (usage_.other_hosts.empty()) return;
    out_.comment(4, "In place of the rule set ingress-hosts, which cannot allow otherHosts.");
    write_entries(usage_.kinds_with_hosts, "known-host", host_rule);
  }

  const Sample& sample_;
  const Trial& trial_;
  const Usage& usage_;
  YamlLines out_;
};

}  // namespace

std::string policy_text(const Sample& sample, const Trial& trial, const Usage& usage) {
  return PolicyWriter(sample, trial, usage).write();
}

}  // namespace projectgate::suggest
