#include "webhook/lookup_review.h"

#include <algorithm>

#include "base/pause.h"
#include "live/listed_inventory.h"

namespace projectgate::webhook {
namespace {

constexpr std::chrono::seconds longest_discovery{2};

std::string kind_field(const Lookup& lookup) {
  return lookup.rule_set.empty() ? lookup.field + ".kind"
                                 : fmt::format("spec.use: the lookup {} of {}", lookup.name, lookup.rule_set);
}

}  // namespace

Objections lookup_objections(const Policy& policy, std::span<const Lookup> before, const kube::Client& cluster) {
  if (policy.lookups.empty()) return {};
  const Deadline deadline(longest_discovery);
  const auto discovery = kube::discover(cluster.until(deadline.token()));
  if (!discovery) {
    return {.warnings = {"spec.lookups: their kinds were not checked, so read the policy's status: " +
                         discovery.error().message}};
  }
  Objections objections;
  for (const Lookup& lookup : policy.lookups) {
    const auto resource = live::resource_for(*discovery, lookup.of);
    if (resource) continue;
    const auto is_of_its_group = [&](const std::string& version) { return group_of(version) == lookup.of.group; };
    if (std::ranges::any_of(discovery->unavailable, is_of_its_group)) {
      objections.warnings.push_back(fmt::format("{}: not checked, since the API of the group {} does not answer",
                                                kind_field(lookup), lookup.of.group));
      continue;
    }
    const bool is_new = std::ranges::count(before, lookup.of, &Lookup::of) == 0;
    (is_new ? objections.refusals : objections.warnings)
        .push_back(fmt::format("{}: {}", kind_field(lookup), resource.error().message));
  }
  return objections;
}

}  // namespace projectgate::webhook
