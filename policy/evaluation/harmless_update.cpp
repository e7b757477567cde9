#include "policy/evaluation/harmless_update.h"

#include <algorithm>
#include <set>

#include "base/ranges.h"

namespace projectgate {
namespace {

bool equal_apart_from(const JsonView& left, const JsonView& right, std::initializer_list<std::string_view> ignored) {
  const auto kept_members = [&](const JsonView& object) {
    auto members = object.members();
    std::erase_if(members, [&](const auto& member) { return contains(ignored, member.first); });
    std::ranges::sort(members, [](const auto& a, const auto& b) { return a.first < b.first; });
    return members;
  };
  return kept_members(left) == kept_members(right);
}

std::set<std::string_view> finalizers_of(const JsonView& metadata) {
  std::set<std::string_view> names;
  for (const JsonView& name : metadata["finalizers"].items()) names.insert(name.text());
  return names;
}

}  // namespace

bool is_harmless_update(const Request& request) {
  if (request.operation != Operation::update) return false;
  const JsonView before = request.old_object["metadata"];
  const JsonView after = request.object["metadata"];
  // The cheap way out for most updates: the API server counts changes to a spec.
  if (!(before["generation"] == after["generation"])) return false;

  const std::set<std::string_view> had = finalizers_of(before);
  const std::set<std::string_view> has = finalizers_of(after);
  if (!std::ranges::includes(had, has)) return false;
  return equal_apart_from(request.old_object, request.object, {"metadata"}) &&
         equal_apart_from(before, after, {"finalizers", "managedFields", "resourceVersion"}) &&
         (has.size() < had.size() || !(before["managedFields"] == after["managedFields"]));
}

}  // namespace projectgate
