#include "policy/model/project.h"

#include <algorithm>

#include "base/text.h"
#include "policy/model/entry_reader.h"
#include "policy/model/glob.h"

namespace projectgate {
namespace {

// Argo CD adds fields to the spec over time, so only those that must have been meant for us are refused.
void report_misplaced_fields(const Field& spec) {
  constexpr std::array<std::string_view, 12> policy_only = {"lookups",
                                                            "workloads",
                                                            "applications",
                                                            "existingViolations",
                                                            "projectSelector",
                                                            "require",
                                                            "params",
                                                            "exceptions",
                                                            "use",
                                                            "defs",
                                                            "validation",
                                                            "mode"};
  const std::array lists = {name_of(ListKind::cluster_whitelist), name_of(ListKind::cluster_blacklist),
                            name_of(ListKind::namespace_whitelist), name_of(ListKind::namespace_blacklist)};
  for (const std::string& key : spec.keys()) {
    if (contains(policy_only, key)) {
      spec[key].report("unknown-field", "an AppProject has no such field; move it to a ProjectPolicy");
    } else if (const std::string closest = closest_word(key, lists); !closest.empty() && closest != key) {
      spec[key].report("unknown-field", fmt::format("unknown field; did you mean {}?", closest));
    }
  }
}

void report_unindented_lists(const Field& root) {
  for (const ListKind list : all_list_kinds) {
    if (root[name_of(list)].is_written()) root[name_of(list)].report("unknown-field", "is outside spec; indent it");
  }
}

void read_inline_rules_annotation(const Field& annotation, Project& project) {
  if (!annotation.is_set()) return;
  project.inline_rules_required = true;
  if (annotation.text("required") != "required") {
    annotation.report("invalid-field", "the only value is `required`; write that, or remove the annotation");
  } else if (!has_inline_rules(project)) {
    annotation.report("rules-missing",
                      "the project's inline rules have vanished, as they do when Argo CD's stock CRD is put back or "
                      "argocd-server rewrites the project; patch the CRD and apply the project again");
  }
}

bool is_denial(std::string_view pattern) {
  return pattern.starts_with('!');
}

bool destination_part_matches(std::string_view pattern, std::string_view text) {
  return is_denial(pattern) ? !destination_glob_matches(pattern.substr(1), text)
                            : destination_glob_matches(pattern, text);
}

// Argo CD knows both halves of a cluster. Of one that we lack, we can tell only that `*` matches it.
bool cluster_part_matches(std::string_view pattern, std::string_view text) {
  return pattern == "*" || (!text.empty() && destination_part_matches(pattern, text));
}

// For a cluster that an entry's own pattern stands in for: `{a,b}` does not match itself.
bool stand_in_matches(std::string_view pattern, std::string_view text) {
  return (!text.empty() && pattern == text) || cluster_part_matches(pattern, text);
}

// Argo CD's own rules, oddities included: a denied name shuts out every namespace, a denied server only those that
// its entry matches, and a denied namespace counts only in an entry that matches by server.
bool permits_on_cluster(const Project& project, const Cluster& cluster, std::string_view namespace_name,
                        decltype(cluster_part_matches)* matches = cluster_part_matches) {
  bool permitted = false;
  for (const Destination& destination : project.destinations) {
    const bool by_name = matches(destination.name, cluster.name);
    const bool by_server = matches(destination.server, cluster.server);
    const bool by_namespace = destination_part_matches(destination.namespace_name, namespace_name);
    if ((by_name || by_server) && by_namespace) {
      permitted = true;
    } else if ((!by_name && is_denial(destination.name)) ||
               (by_namespace ? is_denial(destination.server) : by_server && is_denial(destination.namespace_name))) {
      return false;
    }
  }
  return permitted;
}

}  // namespace

Project read_project(const Document& document) {
  Project project{.where = document.where};
  const Field root(document, project.problems);
  const Field metadata = root["metadata"];
  project.name = metadata["name"].required("name the project").text();
  project.namespace_name = metadata["namespace"].text();
  project.labels = text_map_at(metadata.value(), {"labels"});

  const Field spec = root["spec"];
  project.manifest = fmt::format(R"({{"metadata":{},"spec":{}}})", to_text(metadata.value()), to_text(spec.value()));
  report_misplaced_fields(spec);
  report_unindented_lists(root);
  for (const Field& item : spec["destinations"].items()) {
    project.destinations.push_back({item["server"].text(), item["name"].text(), item["namespace"].text()});
  }
  for (const Field& item : spec["destinationServiceAccounts"].items()) {
    project.service_accounts.push_back(
        {item["server"].text(), item["namespace"].text(), item["defaultServiceAccount"].text()});
  }
  project.source_repos = spec["sourceRepos"].texts();
  project.source_namespaces = spec["sourceNamespaces"].texts();
  project.shows_orphans = spec["orphanedResources"].is_set();
  project.lists = read_entry_lists(spec, ListOwner::app_project);
  read_inline_rules_annotation(metadata["annotations"][inline_rules_annotation], project);
  return project;
}

bool has_inline_rules(const Project& project) {
  return std::ranges::any_of(all_list_kinds, [&](ListKind list) {
    return std::ranges::any_of(project.lists.entries(list), &Entry::extended);
  });
}

bool permits_destination(const Project& project, const Cluster& cluster, std::string_view namespace_name) {
  if (cluster != Cluster{}) return permits_on_cluster(project, cluster, namespace_name);

  // Try each entry as the only cluster there is: its pattern stands for whatever matches it.
  return std::ranges::any_of(project.destinations, [&](const Destination& named) {
    const auto stand_in = [](const std::string& pattern) { return is_denial(pattern) ? "another" : pattern; };
    const std::string name = named.name.empty() && !named.server.empty() ? "another" : stand_in(named.name);
    return permits_on_cluster(project, {stand_in(named.server), name}, namespace_name, stand_in_matches) ||
           permits_on_cluster(project, {"https://kubernetes.default.svc", "in-cluster"}, namespace_name);
  });
}

}  // namespace projectgate
