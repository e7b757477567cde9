#include "policy/model/compile_rules.h"

namespace projectgate {
namespace {

// A rule to compile, where the result goes, and whose problem it is if it fails.
struct RuleSlot {
  Rule* rule;
  const std::string* field;
  std::string_view key;
  const Location* where;
  std::vector<Problem>* problems;
  std::span<const Lookup> lookups = {};

  void report(std::string_view cause) const {
    problems->push_back({"invalid-rule", fmt::format("{}.{}: {}", *field, key, cause), *where});
  }

  void fill(Rule compiled) const {
    if (const std::string& error = compile_error(compiled); !error.empty()) {
      report("does not compile: " + error);
    } else if (key == "key" && reads_any_variable(compiled)) {
      report("a key is worked out once for each object, so it cannot read a variable; test that in the rule instead");
    } else if (const std::string name = undeclared_lookup(compiled, lookups); !name.empty()) {
      report(fmt::format("there is no lookup named {}; declare it in spec.lookups of this ProjectPolicy",
                         json_quoted(name)));
    }
    *rule = std::move(compiled);
  }
};

struct RulesToCompile {
  std::vector<RuleSource> sources;
  std::vector<RuleSlot> slots;

  void add(const std::string& jq, const std::shared_ptr<const std::string>& defs, const RuleSlot& slot) {
    sources.push_back({jq, defs ? std::string_view(*defs) : ""});
    slots.push_back(slot);
  }

  void add(EntryLists& lists, std::span<Lookup> lookups, std::vector<Problem>& problems) {
    for (const ListKind list : all_list_kinds) {
      if (!lists[list]) continue;
      for (Entry& entry : *lists[list]) {
        for (Validation& each : entry.validations) {
          add(each.jq, entry.defs, {&each.rule, &each.field, "jq", &each.where, &problems, lookups});
          if (each.message_jq.empty()) continue;
          add(each.message_jq, entry.defs,
              {&each.message_rule, &each.field, "messageJq", &each.where, &problems, lookups});
        }
      }
    }
    for (Lookup& each : lookups) {
      if (!each.key_jq.empty())
        add(each.key_jq, each.defs, {&each.key, &each.field, "key", &each.key_where, &problems});
    }
  }

  void compile(RuleEngine& engine) const {
    const std::vector<Rule> rules = engine.compile(sources);
    for (std::size_t i = 0; i < rules.size(); ++i) slots[i].fill(rules[i]);
  }
};

}  // namespace

void compile_rules(std::span<Project> projects, std::span<Policy> policies, RuleEngine& engine) {
  RulesToCompile rules;
  for (Project& project : projects) rules.add(project.lists, {}, project.problems);
  for (Policy& policy : policies) rules.add(policy.lists, policy.lookups, policy.problems);
  rules.compile(engine);
  for (Policy& policy : policies) {
    for (Lookup& lookup : policy.lookups) lookup.source = source_for(lookup, rules_in(policy.lists));
  }
}

std::vector<Rule> rules_in(const EntryLists& lists, std::span<const Lookup> lookups) {
  std::vector<Rule> rules;
  lists.for_each_validation([&](const Entry&, const Validation& validation) {
    rules.insert(rules.end(), {validation.rule, validation.message_rule});
  });
  for (const Lookup& lookup : lookups) rules.push_back(lookup.key);
  std::erase(rules, nullptr);
  return rules;
}

}  // namespace projectgate
