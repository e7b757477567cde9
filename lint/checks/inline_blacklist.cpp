#include "lint/checks/checks.h"

namespace projectgate::lint {

void check_inline_blacklist(const Entry& entry, ListKind list, const Reporter& report) {
  if (!is_blacklist(list)) return;
  const bool conditional = !entry.validations.empty() || is_restricted(entry.namespace_name) ||
                           (list == ListKind::namespace_blacklist && is_restricted(entry.name)) ||
                           !applies_to(entry, Operation::create) || !applies_to(entry, Operation::update) ||
                           entry.mode.value_or(Mode::enforce) != Mode::enforce;
  if (!conditional) return;
  report.add(Severity::warning, "inline-blacklist",
             "Argo CD ignores this entry's conditions and refuses every {}; move the entry to a ProjectPolicy, as "
             "`projectgate export` does",
             entry.kind == "*" ? "kind that it names" : entry.kind);
}

}  // namespace projectgate::lint
