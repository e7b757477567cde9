#include "diff/ignored_differences.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"

namespace projectgate::diff {
namespace {

// The items of a path are keys and indexes, as in jq.
void erase_path(Json& value, std::span<const Json> path) {
  if (path.empty()) return;
  const Json& step = path.front();
  if (value.is_object() && step.is_string()) {
    const auto found = value.find(step.get_ref<const std::string&>());
    if (found == value.end()) return;
    path.size() == 1 ? static_cast<void>(value.erase(found)) : erase_path(*found, path.subspan(1));
  } else if (value.is_array()) {
    const std::string text = step.is_string() ? step.get<std::string>() : to_text(step);
    const auto size = static_cast<std::ptrdiff_t>(value.size());
    std::ptrdiff_t index = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error != std::errc() || end != text.data() + text.size() || index >= size || index < -size) return;
    const auto found = value.begin() + (index < 0 ? index + size : index);
    path.size() == 1 ? static_cast<void>(value.erase(found)) : erase_path(*found, path.subspan(1));
  }
}

std::vector<Json> pointer_path(std::string_view pointer) {
  std::vector<Json> path;
  const auto parts = split(pointer, '/');
  // Argo CD passes over whatever stands before the first slash.
  for (std::size_t index = 1; index < parts.size(); ++index) {
    std::string key(parts[index]);
    for (std::size_t at = key.find('~'); at != std::string::npos; at = key.find('~', at + 1)) {
      if (key[at + 1] == '0' || key[at + 1] == '1') key.replace(at, 2, key[at + 1] == '0' ? "~" : "/");
    }
    path.emplace_back(std::move(key));
  }
  return path;
}

// What tells apart the items of a built-in kind's list, or "" if it is patched whole.
std::string_view merge_key_of(const Json& list) {
  for (const std::string_view key : {"containerPort", "port", "mountPath", "name"}) {
    if (std::ranges::all_of(list, [&](const Json& item) { return item.contains(key); })) return key;
  }
  return {};
}

// Gives `target` all that `live` has and `rest` lacks. Argo CD does that with a merge patch, so in a custom resource
// one ignored field keeps the whole list that it is in.
void restore_ignored(Json& target, const Json& live, const Json& rest, bool merges_lists) {
  if (live == rest) return;
  if (live.is_object() && rest.is_object()) {
    if (!target.is_object()) target = Json::object();
    for (const auto& [key, value] : members_of(live)) {
      if (const Json& left = value_at(rest, {key}); value != left)
        restore_ignored(target[key], value, left, merges_lists);
    }
    return;
  }
  const std::string_view key = merges_lists && live.is_array() && target.is_array() ? merge_key_of(live) : "";
  if (key.empty() || !rest.is_array()) {
    target = live;
    return;
  }
  for (const Json& item : live) {
    const auto is_same = [&](const Json& other) { return value_at(other, {key}) == item[key]; };
    const auto found = std::find_if(rest.begin(), rest.end(), is_same);
    const Json left = found == rest.end() ? Json() : *found;
    if (left == item) continue;
    const auto own = std::find_if(target.begin(), target.end(), is_same);
    restore_ignored(own == target.end() ? target.emplace_back(Json{{key, item[key]}}) : *own, item, left, true);
  }
}

// "apps_Deployment", "Service" or "all".
SelectedObject customized_objects(const std::string& name, char separator) {
  if (name == "all") return {"*", "*", "", ""};
  const std::size_t at = name.find(separator);
  if (at == std::string::npos) return {"", name, "", ""};
  return {name.substr(0, at), name.substr(at + 1), "", ""};
}

}  // namespace

IgnoredDifferences::IgnoredDifferences(const Context& context, const Json& application,
                                       std::vector<std::string>& warnings)
    : engine_(context.snapshot ? context.snapshot->projects->shared_engine() : nullptr), warnings_(warnings) {
  for (const Json& item : items_at(application, {"spec", "ignoreDifferences"})) {
    add({text_at(item, {"group"}), text_at(item, {"kind"}), text_at(item, {"namespace"}), text_at(item, {"name"})},
        item);
  }
  if (const auto& argocd_cm = context.render.kustomize.argocd_cm) add_customizations(*argocd_cm);
}

void IgnoredDifferences::add_customizations(const std::map<std::string, std::string>& argocd_cm) {
  constexpr std::string_view prefix = "resource.customizations.ignoreDifferences.";
  const auto parsed = [](const std::string& text) { return parse_yaml(text, "argocd-cm").value_or(Json()); };
  for (const auto& [key, text] : argocd_cm) {
    if (key.starts_with(prefix)) add(customized_objects(key.substr(prefix.size()), '_'), parsed(text));
    if (key != "resource.customizations") continue;
    const Json in_one_key = parsed(text);
    for (const auto& [name, customization] : members_of(in_one_key)) {
      std::string own_key = name == "*/*" ? "all" : name;
      std::ranges::replace(own_key, '/', '_');
      if (argocd_cm.contains(std::string(prefix) + own_key)) continue;
      add(customized_objects(name, '/'), parsed(text_at(customization, {"ignoreDifferences"})));
    }
  }
}

void IgnoredDifferences::add(SelectedObject objects, const Json& fields) {
  Item item{.plain = {std::move(objects), texts_at(fields, {"jsonPointers"})},
            .expressions = texts_at(fields, {"jqPathExpressions"}),
            .names_managers = !items_at(fields, {"managedFieldsManagers"}).empty()};
  for (const std::string& expression : item.expressions) {
    if (!engine_) engine_ = std::make_shared<RuleEngine>(1);
    // Only paths are taken from jq, so an expression cannot move a Secret's value to where it would show.
    const std::string jq = fmt::format("path({}\n)", expression);
    const RuleSource source{jq};
    item.path_finders.push_back(engine_->compile(std::span(&source, 1)).front());
  }
  items_.push_back(std::move(item));
}

void IgnoredDifferences::erase_found(const Item& item, std::size_t index, Json& object) const {
  const Rule& finder = item.path_finders[index];
  if (!compile_error(finder).empty()) {
    warnings_.push_back(fmt::format("ignoreDifferences: the jq expression {} does not compile, and was passed over: {}",
                                    json_quoted(item.expressions[index]), compile_error(finder)));
    return;
  }
  const Request request = make_request(Operation::create, JsonView::from(object).value_or(JsonView()), {}, {});
  const RuleResult result = engine_->run(request, {.chains = {{{finder.get()}}}, .want_values = true}).at(0);
  // Argo CD too passes over an expression that fails on an object, as `.items[]` does on one without items.
  if (result.kind != RuleResult::Kind::values) return;
  const Json found = parse_json(result.text).value_or(Json::array());
  // From the back, so that each index still holds when its turn comes.
  const std::set<Json> paths(found.begin(), found.end());
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) erase_path(object, items_at(*path, {}));
}

Json IgnoredDifferences::without_ignored(const ObjectKey& key, Json object) const {
  const std::string kind = kind_in(object);
  const std::string api_version = api_version_in(object);
  for (const Item& item : items_) {
    if (!item.plain.covers(key)) continue;
    for (const std::string& pointer : item.plain.pointers) erase_path(object, pointer_path(pointer));
    for (std::size_t index = 0; index < item.expressions.size(); ++index) erase_found(item, index, object);
    // It is by these that a Secret is known, and masked.
    object.update({{"apiVersion", api_version}, {"kind", kind}});
  }
  return object;
}

Json IgnoredDifferences::with_live_values(const ObjectKey& key, const Json& manifest, const Json& live) const {
  Json target = without_ignored(key, manifest);
  restore_ignored(target, live, without_ignored(key, live), Defaults().covers(api_version_in(live), key.kind));
  return target;
}

bool IgnoredDifferences::names_managers(const ObjectKey& key) const {
  return std::ranges::any_of(items_, [&](const Item& item) { return item.names_managers && item.plain.covers(key); });
}

}  // namespace projectgate::diff
