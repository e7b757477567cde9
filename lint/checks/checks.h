#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lint/infer/jq_facts.h"
#include "lint/lint.h"
#include "lint/schemas/schema.h"
#include "lint/variables.h"

// One file each, but those on globs, on kinds, on lookups and on Pods share one.
namespace projectgate::lint {

// Adds problems about one field.
class Reporter {
 public:
  Reporter(std::vector<Diagnostic>& problems, std::string field, Location where)
      : problems_(problems), field_(std::move(field)), where_(std::move(where)) {}

  template <typename... Args>
  void add(Severity severity, std::string_view code, fmt::format_string<Args...> format, Args&&... args) const {
    problems_.push_back(
        {std::string(code), severity, field_ + ": " + fmt::format(format, std::forward<Args>(args)...), where_});
  }

 private:
  std::vector<Diagnostic>& problems_;
  std::string field_;
  Location where_;
};

// The objects that an entry is meant for.
struct Selection {
  std::vector<const KnownKind*> kinds;
  bool exhaustive = false;       // no kind that lint does not know can be among them
  bool is_partial = false;       // some are of a kind without a schema, which may have the fields that `kinds` lack
  bool has_custom_pods = false;  // a policy's own workloads are among them, whose pods may have more fields
};

struct EntryUnderCheck {
  const Entry& entry;
  ListKind list;
  bool is_inline;  // in an AppProject
  // The lists that it is in, and the others that are known to judge the same writes.
  std::span<const EntryLists* const> neighbours;
};

struct RuleUnderCheck {
  std::string_view jq;
  const JqFacts& facts;
  const Selection& selection;
  const Entry& entry;
  ListKind list;
  const Variables& variables;

  // Whether a test in the rule counts against the object when it is true. Advice that suits a test which lets objects
  // in would weaken such a one.
  bool denies_if_true(bool negated = false) const { return is_blacklist(list) != negated; }
};

// Reports an entry that selects no kind, and gives the kinds that it selects or, failing that, was meant to.
Selection check_unknown_kind(const Entry& entry, ListKind list, const Schemas& schemas, const Reporter& report);
// The kinds that an entry selects.
Selection selection_of(const Entry& entry, const Schemas& schemas);
// With `has_all_crds`, a kind that `schemas` lacks does not exist.
void check_lookup_kind(const Lookup& lookup, const Schemas& schemas, bool has_all_crds, const Reporter& report);
void check_workload_kind(const GroupKind& workload, const Schemas& schemas, const Reporter& report);
void check_unused_lookup(const Lookup& lookup, const Policy& policy, const Reporter& report);
void check_pods_alone(const EntryUnderCheck& subject, const Reporter& report);
void check_other_version(const EntryUnderCheck& subject, const Selection& selection, const JqInputs& inputs,
                         const Reporter& report);
void check_wrong_scope(const Entry& entry, ListKind list, const Selection& selection, const Reporter& report);
void check_foreign_glob(const Entry& entry, const Reporter& report);
void check_stock_globs(const Entry& entry, const Reporter& report);
void check_destination_globs(const Destination& destination, const Reporter& report);
void check_open_negation(const Project& project, const Reporter& report);
void check_shadowed_entry(const Entry& entry, ListKind list, const EntryLists& lists, const Reporter& report);
void check_inline_blacklist(const Entry& entry, ListKind list, const Reporter& report);
void check_exception(const Exception& exception, const Policy& policy, const Reporter& report);
void check_gate_bypass(const Project& project, const Surroundings& surroundings, const Reporter& report);

void check_hyphen_in_field(const RuleUnderCheck& rule, const Reporter& report);
void check_unknown_path(const RuleUnderCheck& rule, const Reporter& report);
void check_result(const RuleUnderCheck& rule, const Reporter& report);
void check_quantity(const RuleUnderCheck& rule, const Reporter& report);
void check_constant_comparison(const RuleUnderCheck& rule, const Reporter& report);
void check_missing_value(const RuleUnderCheck& rule, const Reporter& report);
void check_loose_match(const RuleUnderCheck& rule, const Reporter& report);
void check_path_to_pod(const RuleUnderCheck& rule, const Reporter& report);
void check_failing_key(const RuleUnderCheck& key, const Reporter& report);

std::vector<const Entry*> entries_that_read(const Lookup& lookup, const Policy& policy);
// Whether the name and namespace of `wide` are sure to match all that those of `narrow` do.
bool selects_every_name_of(const Entry& wide, const Entry& narrow);

// How to be rid of an entry that has no effect, without allowing more.
inline std::string_view removal_from(ListKind list) {
  return is_whitelist(list) ? "remove this entry (unless it is the last: without a whitelist, more may be allowed)"
                            : "remove this entry";
}
// Whether it is written in another dialect than that of groups, kinds and names.
bool has_foreign_glob(std::string_view pattern);
// Whether the entry may test for the field before it uses it.
bool is_guarded(const Inferred& field, const RuleUnderCheck& rule);
inline bool is_literal_glob(std::string_view pattern) {
  return pattern.find_first_of("*?[\\") == std::string_view::npos;
}
inline bool is_restricted(std::string_view glob) {
  return !glob.empty() && glob != "*";
}
inline bool is_literal(const JqNode& node, std::string_view word) {
  return node.kind == JqNode::Kind::literal && node.text == word;
}
inline bool is_ordering(std::string_view op) {
  return op == "<" || op == "<=" || op == ">" || op == ">=";
}
inline bool is_equality(std::string_view op) {
  return op == "==" || op == "!=";
}

}  // namespace projectgate::lint
