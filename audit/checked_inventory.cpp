#include "audit/checked_inventory.h"

namespace projectgate::audit {

Result<KeptObjects> CheckedInventory::find(const SharedSource& source, const ObjectFilter& filter,
                                           Waiting waiting) const {
  Result<KeptObjects> found = listed_->find(source, filter, waiting);
  // A Namespace that is newer than the list must not pass for none.
  if (found && found->empty() && waiting == Waiting::for_object) {
    found = fail("the {} {} was created or deleted during the audit; run it again", source->of.kind,
                 filter.name.value_or(""));
  }
  if (!found) {
    const std::lock_guard lock(mutex_);
    failures_.try_emplace(qualified_kind(source->of.group, source->of.kind), found.error().message);
  }
  return found;
}

std::vector<Gap> CheckedInventory::gaps() const {
  const std::lock_guard lock(mutex_);
  std::vector<Gap> gaps;
  gaps.reserve(failures_.size());
  for (const auto& [kind, reason] : failures_) {
    gaps.push_back({.what = "lookup of " + kind, .reason = reason, .is_lookup = true});
  }
  return gaps;
}

}  // namespace projectgate::audit
