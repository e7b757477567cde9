#include "lint/checks/checks.h"

namespace projectgate::lint {
namespace {

std::string_view sure_type_of(const Inferred& value) {
  using Type = Schema::Type;
  if (value.is(Type::boolean)) return "a boolean";
  if (value.is(Type::number)) return "a number";
  if (value.is(Type::string)) return "a string";
  if (value.is(Type::array)) return "a list";
  if (value.is(Type::object)) return "an object";
  return {};
}

void check_operation_name(const Inferred& variable, const Inferred& other, const Reporter& report) {
  if (variable.path != "$operation") return;
  for (const auto& text : other.texts) {
    if (parse_operation(text)) continue;
    report.add(Severity::error, "constant-comparison",
               "`$operation` is never {}; write \"CREATE\", \"UPDATE\" or \"DELETE\"", json_quoted(text));
  }
}

// A rule that has given the param a default, or tests it first, expects it to be absent or of another type.
void check_limit_param(const Inferred& param, const Inferred& other, const RuleUnderCheck& rule,
                       const Reporter& report) {
  const bool is_plain_param = param.parent && param.parent->path == "$params" && param.shapes.size() == 1;
  if (!is_plain_param || !other.is(Schema::Type::number) || other.name == "quantity" || is_guarded(param, rule)) return;
  if (param.constant.is_string()) {
    report.add(Severity::error, "constant-comparison",
               "{} is a string, which is greater than every number; write the param without quotes", param.quoted());
  } else if (param.constant.is_null()) {
    report.add(Severity::warning, "missing-value",
               "{} is not set, and null is less than every number; add it to `params`", param.quoted());
  }
}

}  // namespace

void check_constant_comparison(const RuleUnderCheck& rule, const Reporter& report) {
  if (rule.facts.asks_type()) return;
  for (const auto& test : rule.facts.binaries) {
    if (!is_equality(test.op) && !is_ordering(test.op)) continue;
    check_operation_name(test.left, test.right, report);
    check_operation_name(test.right, test.left, report);
    if (is_ordering(test.op)) {
      check_limit_param(test.left, test.right, rule, report);
      check_limit_param(test.right, test.left, rule, report);
    }
    const auto left = sure_type_of(test.left);
    const auto right = sure_type_of(test.right);
    if (left.empty() || right.empty() || left == right) continue;
    if (test.left.name == "quantity" || test.right.name == "quantity") continue;  // has a check of its own
    const bool field_first = !test.left.path.empty() || test.right.path.empty();
    const Inferred& field = field_first ? test.left : test.right;
    const Inferred& other = field_first ? test.right : test.left;
    const bool holds_digits = field.is(Schema::Type::string) && other.is(Schema::Type::number);
    report.add(Severity::error, "constant-comparison",
               "{} is {} and is compared with {}, so `{}` always gives the same answer; {}", field.quoted(),
               sure_type_of(field), sure_type_of(other), test.op,
               holds_digits ? "convert it with `tonumber`" : fmt::format("compare it with {}", sure_type_of(field)));
  }
}

}  // namespace projectgate::lint
