#include <algorithm>

#include "lint/checks/checks.h"

namespace projectgate::lint {

void check_wrong_scope(const Entry& entry, ListKind list, const Selection& selection, const Reporter& report) {
  if (is_requirement(list) || !selection.exhaustive || (entry.workloads.empty() && !is_literal_glob(entry.kind)))
    return;
  const auto is_seen = [&](const KnownKind* each) { return each->namespaced != is_cluster_list(list); };
  if (std::ranges::any_of(selection.kinds, is_seen)) return;
  const KnownKind& kind = *selection.kinds.front();
  const std::string name = entry.workloads.empty() ? kind.kind : "a workload";
  const ListKind whitelist = kind.namespaced ? ListKind::namespace_whitelist : ListKind::cluster_whitelist;
  const ListKind blacklist = kind.namespaced ? ListKind::namespace_blacklist : ListKind::cluster_blacklist;
  const std::string fix =
      is_whitelist(list) ? fmt::format("{}; to allow {}, list it in {}", removal_from(list), name, name_of(whitelist))
                         : fmt::format("move the entry to {}", name_of(blacklist));
  report.add(Severity::error, "wrong-scope", "{} is {}, so this list never sees one; {}", name,
             kind.namespaced ? "namespaced" : "cluster-scoped", fix);
}

}  // namespace projectgate::lint
