#include "lint/checks/checks.h"

namespace projectgate::lint {

void check_wrong_scope(const Entry& entry, ListKind list, const Selection& selection, const Reporter& report) {
  if (is_requirement(list) || !selection.exhaustive || !is_literal_glob(entry.kind)) return;
  const KnownKind& kind = *selection.kinds.front();
  if (kind.namespaced != is_cluster_list(list)) return;
  const ListKind whitelist = kind.namespaced ? ListKind::namespace_whitelist : ListKind::cluster_whitelist;
  const ListKind blacklist = kind.namespaced ? ListKind::namespace_blacklist : ListKind::cluster_blacklist;
  const std::string fix = is_whitelist(list) ? fmt::format("{}; to allow {}, list it in {}", removal_from(list),
                                                           kind.kind, name_of(whitelist))
                                             : fmt::format("move the entry to {}", name_of(blacklist));
  report.add(Severity::error, "wrong-scope", "{} is {}, so this list never sees one; {}", kind.kind,
             kind.namespaced ? "namespaced" : "cluster-scoped", fix);
}

}  // namespace projectgate::lint
