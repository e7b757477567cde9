#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "lint/checks/checks.h"
#include "lint/infer/paths_read.h"

// The webhook gets an object in the API version that it was written in.
namespace projectgate::lint {
namespace {

using Paths = std::set<std::string>;

// Whether the rule is `PATH != null`, `PATH == CONSTANT` or `PATH > NUMBER` for `missing` or a part of it, alone or
// beside an `and`.
bool is_false_without(const std::string& missing, const JqNode& rule, const JqFacts& facts) {
  if (rule.kind != JqNode::Kind::operation) return false;
  if (rule.text == "and") {
    return std::ranges::any_of(rule.children,
                               [&](const JqNode& each) { return is_false_without(missing, each, facts); });
  }
  const JqNode& right = rule.children.back();
  const bool is_constant =
      right.kind == JqNode::Kind::number || right.kind == JqNode::Kind::string || right.kind == JqNode::Kind::literal;
  const bool needs_value =
      is_literal(right, "null") ? rule.text == "!=" : is_constant && (rule.text == "==" || rule.text.starts_with('>'));
  const auto test = std::ranges::find(facts.binaries, &right, &JqFacts::Binary::right_node);
  return needs_value && test != facts.binaries.end() && rule.children.front().kind == JqNode::Kind::field &&
         test->left.path.starts_with(missing);
}

// What an entry's rules make of an object of some versions.
struct Reading {
  Paths missing;
  bool refuses = false;  // since one of those is missing
};

Reading read_as(std::vector<const Schema*> versions, const EntryUnderCheck& subject, JqInputs inputs) {
  inputs.object = {.shapes = std::move(versions)};
  Reading reading;
  for (const Validation& validation : subject.entry.validations) {
    const std::optional<JqNode> rule = parse_jq(validation.jq);
    if (!rule) continue;
    const JqFacts facts = gather_facts(*rule, inputs);
    for (const JqFacts::Access& access : facts.accesses) {
      if (!access.owner.path.starts_with('.') || !lacks_field(access.owner, access.name)) continue;
      const std::string path = path_to_field(access.owner.path, access.name);
      reading.missing.insert(path);
      reading.refuses |= !is_blacklist(subject.list) && is_false_without(path, *rule, facts);
    }
  }
  return reading;
}

bool asks_version(const Entry& entry) {
  return std::ranges::any_of(entry.validations, [&](const Validation& each) {
    return contains(paths_read(each.jq, entry.defs ? *entry.defs : ""), ".apiVersion");
  });
}

// Another entry of a whitelist limits nothing, since any one of them is enough.
bool has_rule_on_version(const EntryUnderCheck& subject, const KnownKind& kind) {
  const auto counts = [&](const Entry& other) {
    const bool is_laxer = other.mode && *other.mode > subject.entry.mode.value_or(Mode::enforce);
    return !is_laxer && selects_kind(other, kind.group, kind.kind) && selects_every_name_of(other, subject.entry) &&
           applies_to(other, Operation::create) && asks_version(other);
  };
  const ListKind blacklist = kind.namespaced ? ListKind::namespace_blacklist : ListKind::cluster_blacklist;
  return asks_version(subject.entry) || std::ranges::any_of(subject.neighbours, [&](const EntryLists* lists) {
           return std::ranges::any_of(lists->entries(ListKind::require), counts) ||
                  std::ranges::any_of(lists->entries(blacklist), counts);
         });
}

void check_versions_of(const KnownKind& kind, const EntryUnderCheck& subject, const JqInputs& inputs,
                       const Reporter& report) {
  std::map<std::string, Reading> by_version;
  for (const KindVersion& version : kind.versions) {
    if (version.is_served) by_version[version.name] = read_as({version.schema}, subject, inputs);
  }
  const auto api_version = [&](const std::string& name) { return kind.group.empty() ? name : kind.group + "/" + name; };
  // What no version has is an unknown path. If each lacks something, the rules were written with each in mind.
  const Paths unknown = read_as(shapes_of(kind), subject, inputs).missing;
  std::vector<std::string> complete;
  for (const auto& [name, reading] : by_version) {
    if (std::ranges::includes(unknown, reading.missing)) complete.push_back(name);
  }
  if (complete.empty() || complete.size() == by_version.size() || has_rule_on_version(subject, kind)) return;
  // The last of the shortest: v2 before v1, and both before v2beta1.
  const auto newest = std::ranges::min_element(complete.rbegin(), complete.rend(), {}, &std::string::size);
  const std::string wanted = fmt::format("`.apiVersion == {}`", json_quoted(api_version(*newest)));
  for (const auto& [name, reading] : by_version) {
    const auto path = std::ranges::find_if(reading.missing, [&](const auto& each) { return !unknown.contains(each); });
    if (path == reading.missing.end() || reading.refuses) continue;
    report.add(Severity::warning, "other-version",
               "{} is also served as {}, which has no `{}`, so a manifest in that version can go around these rules; "
               "add the validation {} to {}",
               kind.kind, api_version(name), *path, wanted,
               is_blacklist(subject.list) || !is_literal_glob(subject.entry.kind)
                   ? fmt::format("an entry for {} in a ProjectPolicy's `require`", kind.kind)
                   : "this entry");
  }
}

}  // namespace

void check_other_version(const EntryUnderCheck& subject, const Selection& selection, const JqInputs& inputs,
                         const Reporter& report) {
  for (const KnownKind* kind : selection.kinds) {
    if (std::ranges::count(kind->versions, true, &KindVersion::is_served) < 2) continue;
    if (selects_kind(subject.entry, kind->group, kind->kind)) check_versions_of(*kind, subject, inputs, report);
  }
}

}  // namespace projectgate::lint
