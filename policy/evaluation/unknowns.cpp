#include "policy/evaluation/unknowns.h"

#include <algorithm>
#include <span>

namespace projectgate {
namespace {

using PathRest = std::span<const std::string>;

// Whether `selection` reads a field that `value` lacks. The items of a list count only if `into_lists`.
bool reads_missing(const FieldSelection& selection, const JsonView& value, bool into_lists) {
  if (value.is_null()) return true;
  if (value.is_array()) {
    const auto in_item = [&](const JsonView& item) {
      return selection.whole ? item.is_object() : selection.each && reads_missing(*selection.each, item, true);
    };
    return into_lists && std::ranges::any_of(value.items(), in_item);
  }
  if (!value.is_object()) return false;
  return selection.whole || selection.each || std::ranges::any_of(selection.members, [&](const auto& member) {
           return reads_missing(*member.second, value[member.first], into_lists);
         });
}

// Whether `test(selection, value)` holds at a place that `path` names and `selection` reads.
bool reads_at(const FieldSelection& selection, const JsonView& value, PathRest path, const auto& test) {
  if (path.empty()) return test(selection, value);
  const auto follow = [&](const JsonView& child) {
    if (selection.whole) return reads_at(selection, child, path.subspan(1), test);
    const auto named = selection.members.find(path.front());
    return (named != selection.members.end() && reads_at(*named->second, child, path.subspan(1), test)) ||
           (selection.each && reads_at(*selection.each, child, path.subspan(1), test));
  };
  return path.front() == "*" ? std::ranges::any_of(value.items(), follow) : follow(value[path.front()]);
}

// Every new object lacks a uid and a status. A rule that takes in the whole object or its metadata is not after those.
bool is_read_in_passing(const FieldSelection& selection, const FieldPath& path) {
  const bool is_on_every_object = path.front() == "status" || (path.front() == "metadata" && path.size() == 2);
  const FieldSelection* at = &selection;
  for (const std::string& key : path) {
    const auto named = at->members.find(key);
    if (named == at->members.end()) return is_on_every_object;
    at = named->second.get();
  }
  return false;
}

bool reads_hidden(const FieldSelection& selection, const JsonView& object, const Unknowns& unknowns) {
  return std::ranges::any_of(unknowns.hidden, [&](const FieldPath& path) {
    return reads_at(selection, object, path, [](const FieldSelection&, const JsonView&) { return true; });
  });
}

bool reads_assigned(const FieldSelection& selection, const JsonView& object, const Unknowns& unknowns) {
  const auto is_missing = [](const FieldSelection& part, const JsonView& value) {
    return reads_missing(part, value, false);
  };
  return std::ranges::any_of(unknowns.assigned, [&](const FieldPath& path) {
    return !is_read_in_passing(selection, path) && reads_at(selection, object, path, is_missing);
  });
}

bool reads_unknown_default(const FieldSelection& selection, const JsonView& object) {
  return selection.whole || selection.each || std::ranges::any_of(selection.members, [&](const auto& member) {
           return member.first != "metadata" && reads_missing(*member.second, object[member.first], true);
         });
}

bool reads_unknown_context(const Rule& rule, const Unknowns& unknowns) {
  if (unknowns.cluster_objects && reads_cluster_objects(rule)) return true;
  if (unknowns.namespace_object && reads(rule, RuleVariable::namespace_object)) return true;
  if (unknowns.cluster_half.empty() || !reads(rule, RuleVariable::cluster)) return false;
  const FieldSelection& read = fields_read(rule, RuleVariable::cluster);
  return read.whole || read.each || read.members.contains(unknowns.cluster_half);
}

}  // namespace

bool waits_for_write(const Rule& rule, const Request& request, std::span<const Lookup> lookups) {
  const Unknowns& unknowns = *request.unknowns;
  if (reads(rule, RuleVariable::user) || reads(rule, RuleVariable::groups) || reads_unknown_context(rule, unknowns))
    return true;
  if (reads(rule, RuleVariable::old_object) && !request.old_object.is_null() &&
      (unknowns.old_object ||
       reads_hidden(fields_read(rule, RuleVariable::old_object), request.old_object, unknowns))) {
    return true;
  }
  const auto key_waits = [&](const Lookup& each) {
    return each.key && reads_lookup(rule, each.name) && waits_for_write(each.key, request, {});
  };
  const FieldSelection& read = fields_read(rule);
  const JsonView& object = request.subject();
  return reads_hidden(read, object, unknowns) || reads_assigned(read, object, unknowns) ||
         (unknowns.defaults && reads_unknown_default(read, object)) || std::ranges::any_of(lookups, key_waits);
}

PartialRead read_of_partial(const Rule& rule, const Request& request) {
  const FieldSelection& read = fields_read(rule);
  const bool lacks = reads_missing(read, request.object, true) || reads(rule, RuleVariable::lookups) ||
                     (reads(rule, RuleVariable::old_object) &&
                      reads_missing(fields_read(rule, RuleVariable::old_object), request.old_object, true));
  if (!lacks) return PartialRead::enough;
  const bool reads_replicas = reads_hidden(read, request.object, {.hidden = {{"spec", "replicas"}}});
  return reads_replicas ? PartialRead::too_little : PartialRead::unchanged;
}

}  // namespace projectgate
