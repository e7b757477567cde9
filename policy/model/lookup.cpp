#include "policy/model/lookup.h"

#include <set>

#include "base/text.h"
#include "policy/model/workloads.h"

namespace projectgate {
namespace {

constexpr std::array<std::string_view, 5> lookup_keys = {"name", "group", "kind", "scope", "key"};

bool is_jq_identifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, [](unsigned char each) { return is_alphanumeric(each) || each == '_'; });
}

Lookup read_lookup(const Field& field) {
  Lookup lookup{.name = field["name"].required("rules read it as $lookups.NAME").text("unnamed"),
                .of = read_group_kind(field),
                .key_jq = field["key"].text(),
                .field = field.path(),
                .where = field["kind"].where(),
                .key_where = field["key"].where()};
  if (!is_jq_identifier(lookup.name)) {
    field["name"].report("invalid-field", "rules read it as $lookups.NAME, so use only letters, digits and _");
  }
  if (lookup.of == GroupKind{"", "Secret"}) {
    field["kind"].report("invalid-field",
                         "Secrets cannot be looked up, since a rule could reveal them; remove the lookup");
  }
  const std::string scope = field["scope"].text("namespace");
  lookup.cluster_wide = scope == "cluster";
  if (scope != "cluster" && scope != "namespace")
    field["scope"].report("invalid-field", "must be namespace or cluster");
  if (field["key"].is_written() && lookup.key_jq.empty()) {
    field["key"].report("invalid-field", "is empty; give a jq expression, or remove it to get every object");
  }
  return lookup;
}

void list_selected_paths(const FieldSelection& selection, const std::string& path, std::set<std::string>& paths) {
  paths.insert(path + (selection.whole ? "!" : ""));
  if (selection.whole) return;
  if (selection.each) list_selected_paths(*selection.each, path + "[]", paths);
  for (const auto& [key, member] : selection.members) list_selected_paths(*member, path + json_quoted(key), paths);
}

class SourceBuilder {
 public:
  explicit SourceBuilder(GroupKind of) : source_{std::move(of)} {}

  // Thousands of policies may read the same fields, which are then kept once.
  void add(const Rule& reader, const FieldSelection& selection) {
    const std::size_t known = paths_.size();
    list_selected_paths(selection, ".", paths_);
    if (paths_.size() == known) return;
    source_.fields.push_back(&selection);
    source_.readers.push_back(reader);
  }

  SharedSource finish(const Rule& key = {}) {
    if (paths_.empty()) return nullptr;
    source_.key = key;
    if (key) add(key, fields_read(key));
    // The engine compiles one text only once, for as long as anything holds it.
    source_.id = fmt::format("{}/{} {} {}", source_.of.group, source_.of.kind, static_cast<const void*>(key.get()),
                             join(paths_, " "));
    return std::make_shared<const ObjectSource>(std::move(source_));
  }

 private:
  ObjectSource source_;
  std::set<std::string> paths_;
};

// What the rule reads of each object of a lookup that it reads.
const FieldSelection& fields_of_items(const Rule& rule, std::string_view name) {
  static const FieldSelection everything{.whole = true};
  static const FieldSelection nothing;
  const FieldSelection& all = fields_read(rule, RuleVariable::lookups);
  if (all.whole || all.each) return everything;
  const FieldSelection& list = *all.members.find(name)->second;
  if (list.whole) return everything;
  return list.each ? *list.each : nothing;
}

SharedSource variable_source(RuleVariable variable, GroupKind of, std::span<const Rule> rules) {
  SourceBuilder builder(std::move(of));
  for (const Rule& rule : rules) {
    if (reads(rule, variable)) builder.add(rule, fields_read(rule, variable));
  }
  return builder.finish();
}

}  // namespace

void read_lookups(const Field& list, const std::shared_ptr<const std::string>& defs, const std::string& rule_set,
                  std::vector<Lookup>& lookups) {
  for (const Field& item : list.items()) {
    if (!item.expect_keys(lookup_keys)) continue;
    Lookup lookup = read_lookup(item);
    lookup.defs = defs;
    lookup.rule_set = rule_set;
    lookups.push_back(std::move(lookup));
  }
}

bool reads_lookup(const Rule& rule, std::string_view name) {
  if (!reads(rule, RuleVariable::lookups)) return false;
  const FieldSelection& all = fields_read(rule, RuleVariable::lookups);
  return all.whole || all.each || all.members.contains(name);
}

std::string undeclared_lookup(const Rule& rule, std::span<const Lookup> lookups) {
  if (!reads(rule, RuleVariable::lookups)) return "";
  for (const auto& member : fields_read(rule, RuleVariable::lookups).members) {
    if (std::ranges::count(lookups, member.first, &Lookup::name) == 0) return member.first;
  }
  return "";
}

SharedSource source_for(const Lookup& lookup, std::span<const Rule> rules) {
  SourceBuilder builder(lookup.of);
  for (const Rule& rule : rules) {
    if (reads_lookup(rule, lookup.name)) builder.add(rule, fields_of_items(rule, lookup.name));
  }
  return builder.finish(lookup.key);
}

ContextSources sources_for(std::span<const Rule> rules) {
  return {variable_source(RuleVariable::namespace_object, {"", "Namespace"}, rules),
          variable_source(RuleVariable::application, {"argoproj.io", "Application"}, rules)};
}

}  // namespace projectgate
