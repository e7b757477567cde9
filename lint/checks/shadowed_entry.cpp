#include <algorithm>

#include "lint/checks/checks.h"
#include "policy/model/glob.h"

namespace projectgate::lint {
namespace {

// Whether `wide` is sure to match all that `narrow` does.
bool glob_covers(std::string_view wide, std::string_view narrow) {
  if (wide == narrow) return true;
  if (is_literal_glob(narrow)) return name_glob_matches(wide, narrow);
  if (!wide.ends_with('*')) return false;
  wide.remove_suffix(1);
  return is_literal_glob(wide) && narrow.starts_with(wide);
}

bool optional_glob_covers(std::string_view wide, std::string_view narrow) {
  return wide.empty() || glob_covers(wide, narrow.empty() ? "*" : narrow);
}

bool selects_every_kind_of(const Entry& wide, const Entry& narrow) {
  if (!narrow.workloads.empty()) {
    return std::ranges::all_of(narrow.workloads,
                               [&](const GroupKind& each) { return selects_kind(wide, each.group, each.kind); });
  }
  if (!wide.workloads.empty()) return selects_kind(wide, narrow.group, narrow.kind);
  return glob_covers(wide.kind, narrow.kind) && glob_covers(wide.group, narrow.group);
}

// The first entry without validations that selects all that `narrow` does.
template <typename Predicate>
const Entry* blanket_over(const Entry& narrow, const EntryList& entries, Predicate counts) {
  if (!entries) return nullptr;
  const auto found = std::ranges::find_if(*entries, [&](const Entry& wide) {
    return &wide != &narrow && wide.validations.empty() && selects_every_kind_of(wide, narrow) &&
           selects_every_name_of(wide, narrow) && counts(wide);
  });
  return found == entries->end() ? nullptr : &*found;
}

// It may come from a global project, in another file.
std::string reference_to(const Entry& other, const Entry& from) {
  if (other.where.file == from.where.file) return other.field;
  return fmt::format("{} of {}", other.field, describe(other.where));
}

void check_against_whitelist(const Entry& entry, const EntryList& whitelist, const Reporter& report) {
  const bool conditional = !entry.validations.empty();
  const Entry* wide = blanket_over(entry, whitelist, [&](const Entry& other) {
    return conditional || (is_restricted(entry.name) && !is_restricted(other.name)) ||
           (is_restricted(entry.namespace_name) && !is_restricted(other.namespace_name));
  });
  if (wide == nullptr) return;
  report.add(conditional ? Severity::error : Severity::warning, "shadowed-entry",
             "{} allows all that this entry selects, so it limits nothing; {}", reference_to(*wide, entry),
             conditional ? "narrow that entry, or move this one to `require` in a ProjectPolicy"
                         : "narrow that entry, or remove this one");
}

void check_against_blacklist(const Entry& entry, ListKind list, const EntryList& blacklist, const Reporter& report) {
  const Entry* wide = blanket_over(entry, blacklist, [&](const Entry& other) {
    return other.mode == entry.mode &&
           std::ranges::all_of(entry.operations, [&](Operation operation) { return applies_to(other, operation); });
  });
  if (wide == nullptr) return;
  report.add(Severity::warning, "shadowed-entry",
             "{} denies all that this entry selects, whatever its validations say; {}; to allow what they permit, "
             "narrow that entry",
             reference_to(*wide, entry), removal_from(list));
}

}  // namespace

bool selects_every_name_of(const Entry& wide, const Entry& narrow) {
  return optional_glob_covers(wide.name, narrow.name) &&
         optional_glob_covers(wide.namespace_name, narrow.namespace_name);
}

void check_shadowed_entry(const Entry& entry, ListKind list, const EntryLists& lists, const Reporter& report) {
  if (is_requirement(list)) return;
  if (is_whitelist(list)) check_against_whitelist(entry, lists[list], report);
  if (entry.validations.empty()) return;
  check_against_blacklist(
      entry, list, lists[is_cluster_list(list) ? ListKind::cluster_blacklist : ListKind::namespace_blacklist], report);
}

}  // namespace projectgate::lint
