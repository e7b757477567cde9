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

// The rest of `path` after `start`, as an expression of its own, or nothing if it does not go on from there.
std::string path_from(const std::string& start, std::string_view path) {
  if (start.empty() || !path.starts_with(start)) return {};
  path.remove_prefix(start.size());
  if (path.starts_with(" | ")) return std::string(path.substr(3));
  if (path.empty() || path.starts_with('[')) return fmt::format(".{}", path);
  return path.starts_with('.') ? std::string(path) : "";
}

// A path from the object, as it must be written where the access is.
std::string as_written_at(const JqFacts::Access& access, const std::string& path) {
  const std::string& dot = access.dot->value.path;
  const std::string rest = dot == "." ? "" : path_from(dot, path);
  return rest.empty() ? path : rest;
}

std::string guess_at(const JqFacts::Access& access, const std::string& path) {
  const std::string& dot = access.dot->value.path;
  const bool is_in_reach =
      dot == "." || access.owner.path.empty() || path.starts_with('$') || !path_from(dot, path).empty();
  if (is_in_reach) return fmt::format("did you mean `{}`?", as_written_at(access, path));
  return fmt::format("did you mean `{}`? That starts at the object, which `.` no longer is here", path);
}

// What `.` was when it last had the field. An object may have a spec or a status that no schema tells of.
const Inferred* earlier_dot_with_field(const JqFacts::Access& access) {
  if (!access.of_dot) return nullptr;
  for (const JqFacts::Dot* dot = access.dot->outer.get(); dot != nullptr; dot = dot->outer.get()) {
    const bool is_usual = dot->outer == nullptr && (access.name == "spec" || access.name == "status");
    if (declares(dot->value, access.name) || (is_usual && !lacks_field(dot->value, access.name))) return &dot->value;
  }
  return nullptr;
}

std::string binding_fix(const Inferred& earlier, const std::string& name) {
  const char* const variable = earlier.path == "." ? "$object" : "$outer";
  return fmt::format("put `. as {} |` where `.` is still {}, and write `{}`", variable,
                     earlier.path == "." ? "the object" : earlier.quoted(), path_to_field(variable, name));
}

std::string changed_dot(const Inferred& dot) {
  return dot.path.empty() ? "`.` has changed here" : fmt::format("`.` has changed to {} here", dot.quoted());
}

std::string path_fix(const JqFacts::Access& access, const RuleUnderCheck& rule) {
  const Inferred& owner = access.owner;
  const std::string& name = access.name;
  if (owner.is(Schema::Type::array)) {
    return fmt::format("{} is a list, so test its items, as in `{}({}[]; {} ...)`", owner.quoted(),
                       rule.denies_if_true() ? "any" : "all", as_written_at(access, path_or_dot(owner)),
                       path_to_field(".", name));
  }
  if (owner.is(Schema::Type::string) && !owner.parent) return fmt::format("{} is a string", owner.quoted());
  if (!owner.may_be(Schema::Type::object) && owner.parent && !declares(*owner.parent, owner.name)) {
    return fmt::format(
        "a key with dots needs quotes, as in `{}`",
        as_written_at(access, path_to_field(path_or_dot(*owner.parent), owner.name + "." + name + "...")));
  }
  const auto names = field_names(owner);
  const std::string closest = closest_word(name, names);
  std::string path = closest.empty() ? found_above(owner, name) : path_to_field(path_or_dot(owner), closest);
  if (path.empty()) path = found_below(owner, name);
  if (!path.empty()) return guess_at(access, path);
  if (names.empty()) return fmt::format("{} has no fields", owner.quoted());
  return "the fields there are " + shortened(join(names, ", "), 200);
}

// What an access reads from, and how well its fields are known.
struct PathSubject {
  std::string noun;
  bool is_sure = true;
  bool is_outline = false;
  bool may_have_more = false;  // it may rightly read a field that no schema has, but not a misspelt one
};

PathSubject subject_of(const JqFacts::Access& access, const RuleUnderCheck& rule) {
  // What is written for many kinds may read a field that this one lacks.
  const bool is_generic = access.in_definition || rule.facts.asks_type();
  if (const Variables::Holding* holding = rule.variables.holding_of(access.owner)) {
    return {.noun = holding->noun, .is_outline = holding->is_outline, .may_have_more = is_generic};
  }
  const Selection& selection = rule.selection;
  const bool is_one = selection.kinds.size() == 1;
  const bool is_in_custom_pod = selection.has_custom_pods && access.owner.path.starts_with("pod");
  return {.noun = is_one ? selection.kinds.front()->kind : "any kind that the entry selects",
          .is_sure = (selection.exhaustive || selection.kinds.empty()) && !is_in_custom_pod,
          .is_outline = is_one && selection.kinds.front()->is_outline,
          .may_have_more = is_generic || rule.facts.asks_kind() || is_in_custom_pod ||
                           (selection.is_partial && access.owner.path.starts_with('.'))};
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

// As with a param that is optional: it gets a default, or is compared with null.
bool expects_absence(const JqFacts::Access& access, const JqFacts& facts) {
  const std::string path = path_to_field(access.owner.path, access.name);
  return std::ranges::any_of(facts.binaries, [&](const JqFacts::Binary& test) {
    return test.left.path == path && (test.op == "//" || is_literal(*test.right_node, "null"));
  });
}

// Whether it has reported that the field is one of what `.` was, before `all`, `any` or a pipe changed it.
bool check_changed_dot(const JqFacts::Access& access, const JqFacts& facts, bool sure, const Reporter& report) {
  const bool by_schema = lacks_field(access.owner, access.name);
  if (!by_schema && !param_lacks_field(access.owner, access.name)) return false;
  const Inferred* earlier = earlier_dot_with_field(access);
  if (earlier == nullptr || (!by_schema && expects_absence(access, facts))) return false;
  report.add(by_schema && sure ? Severity::error : Severity::warning, "unknown-path", "{}, and has no `{}`; {}",
             changed_dot(access.owner), path_to_field(".", access.name), binding_fix(*earlier, access.name));
  return true;
}

void check_helper_inputs(const RuleUnderCheck& rule, const Reporter& report) {
  static const std::set<std::string_view> need_object = {"podtemplate", "podspec", "containers",
                                                         "images",      "hosts",   "changed"};
  for (const auto& call : rule.facts.calls) {
    const bool is_part = lacks_field(call.input, "kind") || param_lacks_field(call.input, "kind");
    if (!need_object.contains(call.name) || !is_part) continue;
    report.add(Severity::warning, "unknown-path",
               "{0}, but `{1}` needs the whole object; put `. as $object |` where `.` is still the object, and write "
               "`($object | {1}{2})`",
               changed_dot(call.input), call.name, call.name == "changed" ? "(...)" : "");
  }
}

}  // namespace

void check_unknown_path(const RuleUnderCheck& rule, const Reporter& report) {
  if (!rule.facts.asks_type()) check_helper_inputs(rule, report);
  std::set<std::string> reported;
  for (const auto& access : rule.facts.accesses) {
    const Inferred& owner = access.owner;
    const PathSubject subject = subject_of(access, rule);
    if (!rule.facts.asks_type() && check_changed_dot(access, rule.facts, subject.is_sure, report)) continue;
    if (owner.constant.is_object()) check_param(access, report);
    // Compiling reports a lookup that is not declared.
    if (!lacks_field(owner, access.name) || owner.path == "$lookups") continue;
    const bool is_misspelt = !closest_word(access.name, field_names(owner)).empty();
    if (subject.may_have_more && !is_misspelt) continue;
    const bool sure = subject.is_sure && (is_misspelt || !subject.is_outline);
    const std::string path = path_to_field(path_or_dot(owner), access.name);
    if (!reported.insert(path).second) continue;
    report.add(sure ? Severity::error : Severity::warning, "unknown-path", "`{}` does not exist in {}; {}", path,
               subject.noun, path_fix(access, rule));
  }
}

}  // namespace projectgate::lint
