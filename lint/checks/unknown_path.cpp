#include <algorithm>
#include <set>

#include "base/text.h"
#include "lint/checks/checks.h"

namespace projectgate::lint {
namespace {

std::vector<std::string_view> field_names(const Inferred& value) {
  std::set<std::string_view> names;
  for (const Schema* shape : value.shapes) {
    for (const auto& [name, field] : shape->fields) names.insert(name);
  }
  for (const auto& [name, member] : value.constant.members()) names.insert(name);
  return {names.begin(), names.end()};
}

bool declares(const Inferred& value, std::string_view name) {
  return std::ranges::any_of(value.shapes, [&](const Schema* shape) { return shape->fields.contains(name); });
}

std::string path_or_dot(const Inferred& value) {
  return value.path.empty() ? "." : value.path;
}

// The nearest field of that name at or below `value`, not counting what the API server fills in.
std::string found_below(Inferred value, std::string_view name) {
  constexpr std::size_t most_places = 150;
  value.path = path_or_dot(value);
  std::vector<Inferred> places = {std::move(value)};
  for (std::size_t i = 0; i < std::min(places.size(), most_places); ++i) {
    const Inferred place = places[i].is(Schema::Type::array) ? element_of(places[i]) : places[i];
    if (declares(place, name)) return path_to_field(place.path, name);
    for (const auto child : field_names(place)) {
      if (child == "status" || child == "managedFields") continue;
      Inferred field = field_of(place, child);
      if (field.is(Schema::Type::object) || field.is(Schema::Type::array)) places.push_back(std::move(field));
    }
  }
  return {};
}

std::string found_above(const Inferred& value, std::string_view name) {
  for (const Inferred* above = value.parent.get(); above != nullptr; above = above->parent.get()) {
    if (!above->path.empty() && declares(*above, name)) return path_to_field(above->path, name);
  }
  return {};
}

std::string path_fix(const Inferred& owner, const std::string& name) {
  if (owner.is(Schema::Type::array)) {
    return fmt::format("{} is a list, so test its items, as in `all({}[]; {} ...)`", owner.quoted(), path_or_dot(owner),
                       path_to_field(".", name));
  }
  if (owner.is(Schema::Type::string) && !owner.parent) return fmt::format("{} is a string", owner.quoted());
  if (!owner.may_be(Schema::Type::object) && owner.parent && !declares(*owner.parent, owner.name)) {
    return fmt::format("a key with dots needs quotes, as in `{}`",
                       path_to_field(path_or_dot(*owner.parent), owner.name + "." + name + "..."));
  }
  const auto names = field_names(owner);
  const std::string closest = closest_word(name, names);
  std::string path = closest.empty() ? found_above(owner, name) : path_to_field(path_or_dot(owner), closest);
  if (path.empty()) path = found_below(owner, name);
  if (!path.empty()) return fmt::format("did you mean `{}`?", path);
  if (names.empty()) return fmt::format("{} has no fields", owner.quoted());
  return "the fields there are " + shortened(join(names, ", "), 200);
}

std::string kinds_of(const RuleUnderCheck& rule) {
  const auto& kinds = rule.selection.kinds;
  return kinds.size() == 1 ? kinds.front()->kind : "any kind that the entry selects";
}

// A param may be absent on purpose, so only a near miss counts.
void check_param(const JqFacts::Access& access, const Reporter& report) {
  const auto names = field_names(access.owner);
  if (contains(names, access.name)) return;
  const std::string closest = closest_word(access.name, names);
  if (closest.empty()) return;
  report.add(Severity::warning, "unknown-path", "`{}` is not among the params, so it is null; did you mean `{}`?",
             path_to_field(access.owner.path, access.name), path_to_field(access.owner.path, closest));
}

}  // namespace

void check_unknown_path(const RuleUnderCheck& rule, const Reporter& report) {
  const bool generic = rule.facts.asks_kind() || rule.facts.asks_type();
  std::set<std::string> reported;
  for (const auto& access : rule.facts.accesses) {
    const Inferred& owner = access.owner;
    if (owner.constant.is_object()) check_param(access, report);
    if (!lacks_field(owner, access.name)) continue;
    // What is written for many kinds may rightly read a field that this one lacks, but not a misspelt one.
    if ((generic || access.in_definition) && closest_word(access.name, field_names(owner)).empty()) continue;
    const std::string path = path_to_field(path_or_dot(owner), access.name);
    if (!reported.insert(path).second) continue;
    const bool sure = rule.selection.exhaustive || rule.selection.kinds.empty();
    report.add(sure ? Severity::error : Severity::warning, "unknown-path", "`{}` does not exist in {}; {}", path,
               kinds_of(rule), path_fix(owner, access.name));
  }
}

}  // namespace projectgate::lint
