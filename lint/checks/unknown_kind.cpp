#include <algorithm>

#include "base/text.h"
#include "lint/checks/checks.h"
#include "policy/model/glob.h"
#include "policy/model/workloads.h"
#include "policy/offline/scopes.h"

namespace projectgate::lint {
namespace {

using Kinds = std::vector<const KnownKind*>;

template <typename Predicate>
Kinds kinds_where(const Schemas& schemas, Predicate predicate) {
  Kinds kinds;
  for (const auto& known : schemas.kinds()) {
    if (predicate(known)) kinds.push_back(&known);
  }
  return kinds;
}

// Whether no CRD can add kinds to the group. A CRD's group has a dot, and is not an apiVersion.
bool is_closed_group(std::string_view group) {
  if (!is_literal_glob(group)) return false;
  if (!has_text(group, '.') || has_text(group, '/')) return true;
  return std::ranges::count(builtin_schemas().kinds, group, &KnownKind::group) > 0;
}

// "deployments" for Deployment, "networkpolicies" for NetworkPolicy.
bool is_other_form_of(std::string_view word, std::string_view kind) {
  const std::string given = lower_case(word);
  const std::string singular = lower_case(kind);
  return given == singular || given == singular + "s" || given == singular + "es" ||
         (singular.ends_with('y') && given == singular.substr(0, singular.size() - 1) + "ies");
}

const KnownKind* closest_by(std::string KnownKind::*part, std::string_view word, const Kinds& kinds) {
  std::vector<std::string_view> candidates;
  candidates.reserve(kinds.size());
  for (const KnownKind* known : kinds) candidates.emplace_back(known->*part);
  const std::string closest = closest_word(word, candidates);
  if (closest.empty()) return nullptr;
  return *std::ranges::find(kinds, closest, part);
}

// Where kinds may exist that lint has not heard of, only the plainest slips count as mistakes.
const KnownKind* kind_meant(const GroupKind& written, const Schemas& schemas) {
  const auto in_group = [&](const KnownKind& known) { return name_glob_matches(written.group, known.group); };
  const auto alike = [&](const KnownKind& known) { return is_other_form_of(written.kind, known.kind); };
  const Kinds namesakes = kinds_where(schemas, alike);
  const bool closed = is_closed_group(written.group);
  for (const KnownKind* known : namesakes) {
    if (in_group(*known)) return known;
  }
  if (!namesakes.empty() && is_literal_glob(written.group)) {
    // "rbac" and "apps/v1" both begin like the group that they stand for.
    const auto stem = split(written.group, '/').front();
    for (const KnownKind* known : namesakes) {
      if (known->group.starts_with(stem)) return known;
    }
    if (closed) return namesakes.front();
  }
  if (!closed && !schemas.knows_cluster()) return nullptr;
  if (!namesakes.empty()) return closest_by(&KnownKind::group, written.group, namesakes);
  return closest_by(&KnownKind::kind, written.kind, kinds_where(schemas, in_group));
}

std::string how_to_name(const KnownKind& meant, const GroupKind& written) {
  std::vector<std::string> changes;
  if (!name_glob_matches(written.group, meant.group)) {
    changes.push_back(fmt::format("`group: {}`", meant.group.empty() ? "\"\"" : meant.group));
  }
  if (written.kind != meant.kind) changes.push_back(fmt::format("`kind: {}`", meant.kind));
  return "write " + join(changes, " and ");
}

std::string kind_fix(const Entry& entry, ListKind list, const KnownKind* meant) {
  if (meant == nullptr) return fmt::format("correct the kind, or {}", removal_from(list));
  return (is_whitelist(list) ? fmt::format("to allow {}, ", meant->kind) : "") +
         how_to_name(*meant, {entry.group, entry.kind});
}

Kinds known_kinds_of(const Entry& entry, const Schemas& schemas) {
  return kinds_where(schemas, [&](const KnownKind& known) { return selects_kind(entry, known.group, known.kind); });
}

Selection selection_of_workloads(const Entry& entry, const Schemas& schemas) {
  Selection selection{.has_custom_pods = entry.workloads.size() > builtin_workloads().size()};
  for (const GroupKind& each : entry.workloads) {
    if (const KnownKind* known = schemas.find_or_outline(each.group, each.kind)) selection.kinds.push_back(known);
  }
  selection.exhaustive = selection.kinds.size() == entry.workloads.size();
  selection.is_partial = !selection.exhaustive;
  return selection;
}

// For the one kind that a lookup or an item of `workloads` names. `if_unknown` is for a kind that a CRD could define.
void check_named_kind(const GroupKind& named, const Schemas& schemas, std::optional<Severity> if_unknown,
                      std::string_view effect, const Reporter& report) {
  static const Scopes offline;  // has Argo CD's kinds and ours too
  // Reading has reported what is no name at all.
  if (named.kind.empty() || !is_literal_glob(named.group + named.kind) || has_text(named.group, '/')) return;
  if (schemas.find(named.group, named.kind) != nullptr) return;
  if (!schemas.knows_cluster() && offline.is_namespaced(named.group, named.kind).has_value()) return;
  const KnownKind* meant = kind_meant(named, schemas);
  const std::string fix = meant != nullptr ? how_to_name(*meant, named) : "correct the group or the kind";
  if (is_closed_group(named.group)) {
    report.add(Severity::error, "unknown-kind", "the group {} has no kind {}, so {}; {}", json_quoted(named.group),
               json_quoted(named.kind), effect, fix);
  } else if (if_unknown || meant != nullptr) {
    report.add(if_unknown.value_or(Severity::warning), "unknown-kind",
               "no kind {} is known in the group {}; pass its CRD to --schema, or {}", json_quoted(named.kind),
               json_quoted(named.group), fix);
  }
}

}  // namespace

void check_lookup_kind(const Lookup& lookup, const Schemas& schemas, bool has_all_crds, const Reporter& report) {
  check_named_kind(lookup.of, schemas, has_all_crds ? std::optional(Severity::error) : std::nullopt,
                   "every rule that reads the lookup is an error", report);
}

void check_workload_kind(const GroupKind& workload, const Schemas& schemas, const Reporter& report) {
  check_named_kind(workload, schemas, schemas.knows_cluster() ? std::optional(Severity::warning) : std::nullopt,
                   "the item adds no workload", report);
}

Selection selection_of(const Entry& entry, const Schemas& schemas) {
  if (!entry.workloads.empty()) return selection_of_workloads(entry, schemas);
  const Kinds selected = known_kinds_of(entry, schemas);
  const bool closed = is_closed_group(entry.group);
  if (selected.empty() || (!closed && !is_literal_glob(entry.kind))) return {};
  return {selected, closed || is_literal_glob(entry.group)};
}

Selection check_unknown_kind(const Entry& entry, ListKind list, const Schemas& schemas, const Reporter& report) {
  if (list == ListKind::applications) return {{schemas.find_or_outline(entry.group, entry.kind)}, true};
  if (!known_kinds_of(entry, schemas).empty()) return selection_of(entry, schemas);
  const bool closed = is_closed_group(entry.group);
  const bool one_kind = is_literal_glob(entry.kind);
  // Other problems speak of these.
  if (entry.kind.empty() || !name_glob_is_valid(entry.group) || !name_glob_is_valid(entry.kind)) return {};
  if (has_foreign_glob(entry.group) || has_foreign_glob(entry.kind)) return {};

  const KnownKind* meant = one_kind ? kind_meant({entry.group, entry.kind}, schemas) : nullptr;
  if (closed) {
    report.add(Severity::error, "unknown-kind", "the group {} has no kind {}, so the entry selects nothing; {}",
               json_quoted(entry.group), json_quoted(entry.kind), kind_fix(entry, list, meant));
  } else if (meant != nullptr || (schemas.knows_cluster() && one_kind)) {
    report.add(Severity::warning, "unknown-kind",
               "no kind {} is known in the group {}; pass its CRD to --schema, or {}", json_quoted(entry.kind),
               json_quoted(entry.group), kind_fix(entry, list, meant));
  }
  return meant == nullptr ? Selection{} : Selection{{meant}, closed};
}

}  // namespace projectgate::lint
