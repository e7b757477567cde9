#include "policy/context/overlay.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "policy/apply/members.h"

namespace projectgate {
namespace {

// Whether `live` has all that `manifest` sets. Lists must be of one length.
bool has_all_of(const Json& live, const Json& manifest) {
  if (live.is_array() && manifest.is_array()) return std::ranges::equal(live, manifest, has_all_of);
  if (!live.is_object() || !manifest.is_object()) return live == manifest;
  return std::ranges::all_of(members_of(manifest), [&](const auto& member) {
    return has_all_of(value_at(live, {member.first}), member.second);
  });
}

// Without the live object's last-applied annotation there is no telling what an apply removes. So a live object that
// agrees with its manifest stands as it is, and of any other only what no manifest can set is kept.
SharedObject applied_over(const SharedObject& live, const SharedObject& manifest) {
  if (!live->error.empty() || !manifest->error.empty() || live->text == manifest->text) return manifest;
  const Json before = parse_json(live->text).value_or(Json::object());
  Json after = parse_json(manifest->text).value_or(Json::object());
  copy_member(before, after, "status");
  for (const std::string_view key : {"uid", "creationTimestamp"}) {
    if (!value_at(before, {"metadata", key}).is_null()) {
      copy_member(value_at(before, {"metadata"}), object_member(after, "metadata"), key);
    }
  }
  if (has_all_of(before, after)) return live;
  auto applied = std::make_shared<KeptObject>(*manifest);
  applied->text = to_text(after);
  return applied;
}

}  // namespace

Result<KeptObjects> overlaid(KeptObjects found, const Overlay& overlay, const SharedSource& source,
                             const ObjectFilter& filter, const std::function<bool(const KeptObject&)>& stays) {
  const ObjectTable* written = TRY(overlay.written->table(source));
  const ObjectTable* removed = overlay.removed ? TRY(overlay.removed->table(source)) : nullptr;
  std::map<const KeptObject*, SharedObject> coming;
  for (const SharedObject& each : written->find(filter)) coming.emplace(each.get(), each);

  std::erase_if(found, [&](const SharedObject& live) {
    const SharedObject planned = written->at(live->namespace_name, live->name);
    if (!planned && (removed == nullptr || !removed->at(live->namespace_name, live->name))) return false;
    if (stays(*live)) {
      coming.erase(planned.get());
      return false;
    }
    const auto replacement = coming.find(planned.get());
    if (overlay.is_bare && replacement != coming.end()) replacement->second = applied_over(live, planned);
    return true;
  });
  for (auto& [planned, object] : coming) found.push_back(std::move(object));
  return found;
}

}  // namespace projectgate
