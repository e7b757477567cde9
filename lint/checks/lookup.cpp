#include <algorithm>
#include <set>

#include "base/text.h"
#include "lint/checks/checks.h"

namespace projectgate::lint {
namespace {

// The webhook lints a policy that is not compiled. There, a mention of the name counts.
bool may_read_lookup(const Entry& entry, const Lookup& lookup) {
  return std::ranges::any_of(entry.validations, [&](const Validation& each) {
    if (each.rule) return reads_lookup(each.rule, lookup.name) || reads_lookup(each.message_rule, lookup.name);
    const std::string text = each.jq + each.message_jq + (entry.defs ? *entry.defs : "");
    return has_text(text, "$lookups") && (has_text(text, lookup.name) || !has_text(text, "$lookups."));
  });
}

bool raises_on_null(std::string_view function) {
  static const std::set<std::string_view> functions = {
      "all",  "any",  "ascii_downcase", "ascii_upcase", "capture", "endswith", "image",      "join",
      "keys", "map",  "match",          "quantity",     "sort",    "split",    "startswith", "sub",
      "gsub", "test", "to_entries",     "tonumber",     "unique"};
  return functions.contains(function);
}

}  // namespace

std::vector<const Entry*> entries_that_read(const Lookup& lookup, const Policy& policy) {
  std::vector<const Entry*> readers;
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : policy.lists.entries(list)) {
      if (may_read_lookup(entry, lookup)) readers.push_back(&entry);
    }
  }
  return readers;
}

void check_unused_lookup(const Lookup& lookup, const Policy& policy, const Reporter& report) {
  // A policy that could not be read in full may be missing the rule for that reason.
  if (!policy.problems.empty() || !entries_that_read(lookup, policy).empty()) return;
  report.add(Severity::warning, "unused-lookup",
             "no rule reads `$lookups.{}`, so the lookup has no effect; read it in a validation, or remove it",
             lookup.name);
}

void check_failing_key(const RuleUnderCheck& key, const Reporter& report) {
  // The syntax tree does not tell these from the `?` of a subscript, which covers that subscript alone.
  if (has_text(key.jq, "try") || has_text(key.jq, ")?")) return;
  const auto warn = [&](const Inferred& value, std::string_view use, const std::string& fix) {
    if (!value.may_be_absent || value.path.empty()) return;
    report.add(Severity::warning, "failing-key",
               "{} may be absent, and `{}` then raises an error, so one such object makes the lookup fail for every "
               "write that sees it; write `{}`",
               value.quoted(), use, fix);
  };
  for (const Inferred& list : key.facts.bare_iterations) warn(list, "[]", list.path + "[]?");
  for (const JqFacts::Call& call : key.facts.calls) {
    const bool takes_stream = (call.name == "all" || call.name == "any") && !call.input.is(Schema::Type::array);
    if (call.is_guarded || takes_stream || !raises_on_null(call.name)) continue;
    warn(call.input, call.name, fmt::format("values | {}", call.name));
  }
}

}  // namespace projectgate::lint
