#include "lint/checks.h"

namespace projectgate::lint {
namespace {

bool may_give_boolean(const JqValue& result) {
  return result.shapes.empty() || result.may_be(Schema::Type::boolean) || result.may_be(Schema::Type::any);
}

// `.spec.replicas // 1 <= 5` compares only the 1.
bool compares_only_its_default(const JqFacts& facts) {
  if (facts.binaries.empty()) return false;
  const auto& last = facts.binaries.back();
  return last.op == "//" && last.right_node->kind == JqNode::Kind::binary && last.right.is(Schema::Type::boolean) &&
         !last.left.path.empty() && last.left.path == facts.result.path && !may_give_boolean(last.left);
}

}  // namespace

void check_result(const RuleUnderCheck& rule, const Reporter& report) {
  const JqValue& result = rule.facts.result;
  if (result.several) {
    // A `select` on something unique, such as a container's name, leaves at most one.
    report.add(rule.facts.calls_function("select") ? Severity::warning : Severity::error, "several-results",
               "the rule gives one result for each item, and anything but exactly one is an error; write "
               "`all(ITEMS; TEST)` or `any(ITEMS; TEST)`");
  } else if (result.filtered) {
    report.add(Severity::warning, "no-result",
               "the rule gives no result when `select` or `empty` drops the value, which is an error; write "
               "`if CONDITION then TEST else true end`");
  }
  if (compares_only_its_default(rule.facts)) {
    report.add(Severity::error, "not-boolean",
               "`//` binds less tightly than a comparison, so the rule gives {} itself; write `({} // DEFAULT)`",
               result.quoted(), result.path);
  } else if (!may_give_boolean(result)) {
    report.add(Severity::error, "not-boolean", "the rule must give true or false, and {} is neither; compare it",
               result.path.empty() ? "its result" : result.quoted());
  } else if (result.optional && result.is(Schema::Type::boolean) && !result.path.empty() && !is_guarded(result, rule)) {
    report.add(Severity::warning, "not-boolean",
               "{} is null where it is not set, which is an error; write `{} == true`", result.quoted(), result.path);
  }
}

}  // namespace projectgate::lint
