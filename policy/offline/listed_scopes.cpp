#include "policy/offline/listed_scopes.h"

#include "policy/model/glob.h"

namespace projectgate {
namespace {

struct KindListing {
  std::string_view group;
  std::string_view kind;
  bool as_cluster_scoped = false;
  bool as_namespaced = false;

  // A glob, as in {group: cert-manager.io, kind: "*"}, may cover kinds of both scopes, and so tells nothing.
  void look_in(const EntryLists& lists) {
    for (const ListKind list : all_list_kinds) {
      if (is_requirement(list)) continue;
      for (const Entry& entry : lists.entries(list)) {
        if (entry.kind != kind || !name_glob_matches(entry.group, group)) continue;
        (is_cluster_list(list) ? as_cluster_scoped : as_namespaced) = true;
      }
    }
  }
};

bool is_listed_as_cluster_scoped(KindListing listing, std::string_view project, const Snapshot& snapshot) {
  for (const auto& [name, governed] : snapshot.projects->projects()) {
    if (!project.empty() && name != project) continue;
    listing.look_in(governed.project.lists);
    for (const Policy* policy : governed.policies) listing.look_in(policy->lists);
  }
  return listing.as_cluster_scoped && !listing.as_namespaced;
}

}  // namespace

Result<std::optional<std::string>> assume_scope(const Json& manifest, std::string_view project,
                                                const Snapshot& snapshot, Scopes& scopes) {
  const std::string group(group_of(api_version_in(manifest)));
  const std::string kind = kind_in(manifest);
  const std::optional<bool> known = scopes.is_namespaced(group, kind);
  const bool namespaced = known ? *known : !is_listed_as_cluster_scoped({group, kind}, project, snapshot);
  if (!known) scopes.assume(group, kind, namespaced);
  if (!namespaced && !namespace_in(manifest).empty() && scopes.is_assumed(group, kind)) {
    return fail(
        "the {} {} has a metadata.namespace, but the project lists its kind as cluster-scoped; add its CRD to the "
        "manifests or to -p",
        kind, json_quoted(name_in(manifest)));
  }
  if (known) return std::nullopt;
  return fmt::format(
      "the kind {} of the group {} is unknown, so it is assumed to be {}; add its CRD to the manifests or to -p", kind,
      json_quoted(group), namespaced ? "namespaced" : "cluster-scoped, as the project lists it");
}

}  // namespace projectgate
