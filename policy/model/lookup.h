#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "policy/model/field.h"

// The other objects that rules read.
namespace projectgate {

// What must be kept of every object of one kind. Two with the same `id` can share their objects.
struct ObjectSource {
  GroupKind of;
  Rule key = {};                                   // may be null
  std::vector<const FieldSelection*> fields = {};  // those of the key too
  std::vector<Rule> readers = {};                  // they own `fields`
  std::string id = {};
};
using SharedSource = std::shared_ptr<const ObjectSource>;

// An item of `spec.lookups`.
struct Lookup {
  std::string name;
  GroupKind of;
  bool cluster_wide = false;
  std::string key_jq = {};
  std::shared_ptr<const std::string> defs = {};
  std::string rule_set = {};  // the set that brought it in, if any
  std::string field = {};
  Location where = {};
  Location key_where = {};
  // These are set once it is in a ProjectIndex. `source` stays null if no rule reads the lookup.
  Rule key = {};
  SharedSource source = {};
};

// Appends the lookups of a policy's or a rule set's spec.
void read_lookups(const Field& list, const std::shared_ptr<const std::string>& defs, const std::string& rule_set,
                  std::vector<Lookup>& lookups);

bool reads_lookup(const Rule& rule, std::string_view name);
// A name that the rule reads in $lookups, and none of `lookups` has; or "".
std::string undeclared_lookup(const Rule& rule, std::span<const Lookup> lookups);

// Null if none of the rules reads it.
SharedSource source_for(const Lookup& lookup, std::span<const Rule> rules);

// What $namespaceObject and $application come from. Each is null if none of the rules reads it.
struct ContextSources {
  SharedSource namespaces = {};
  SharedSource applications = {};
};
ContextSources sources_for(std::span<const Rule> rules);

}  // namespace projectgate
