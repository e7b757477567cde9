#include <algorithm>
#include <array>

#include "base/ranges.h"
#include "lint/checks/checks.h"

namespace projectgate::lint {
namespace {

bool is_quantity_with_unit(std::string_view text) {
  constexpr auto units = std::to_array<std::string_view>({"m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti", "Pi"});
  const auto unit_at = text.find_first_not_of("0123456789.");
  if (unit_at == 0 || unit_at == std::string_view::npos) return false;
  return contains(units, text.substr(unit_at));
}

// A default, as in `.memory // "0"`, leaves it a quantity.
bool is_raw_quantity(const Inferred& value) {
  return value.may_be(Schema::Type::quantity) && !value.may_be(Schema::Type::any);
}

bool is_written_quantity(const Inferred& value) {
  return !value.texts.empty() && std::ranges::all_of(value.texts, is_quantity_with_unit);
}

void check_quantity_comparison(const JqFacts::Binary& test, const Reporter& report) {
  const auto either_side = [&](auto predicate) { return predicate(test.left) || predicate(test.right); };
  const auto is_converted = [](const Inferred& value) { return value.name == "quantity"; };
  const auto is_text = [](const Inferred& value) { return !value.texts.empty() && !value.texts.front().empty(); };
  const bool raw = either_side(is_raw_quantity);
  constexpr std::string_view fix = "put both sides through `quantity`, as in `(.a | quantity) <= (\"2Gi\" | quantity)`";
  if (either_side(is_converted) && (raw || either_side(is_text))) {
    report.add(Severity::error, "quantity-as-string", "only one side of `{}` is a number; {}", test.op, fix);
  } else if (is_ordering(test.op) && (raw || either_side(is_written_quantity))) {
    report.add(Severity::error, "quantity-as-string",
               "`{}` compares quantities as strings, by which \"16Gi\" is less than \"2Gi\"; {}", test.op, fix);
  } else if (raw && either_side([&](const Inferred& value) {
               return !is_raw_quantity(value) && (is_text(value) || value.is(Schema::Type::number));
             })) {
    report.add(Severity::warning, "quantity-as-string",
               "`{}` compares a quantity's spelling, by which \"1Gi\" is not \"1024Mi\"; {}", test.op, fix);
  }
}

}  // namespace

void check_quantity(const RuleUnderCheck& rule, const Reporter& report) {
  for (const auto& operation : rule.facts.binaries) {
    if (is_ordering(operation.op) || is_equality(operation.op)) check_quantity_comparison(operation, report);
    const JqNode& factor = *operation.right_node;
    if (operation.op == "*" && factor.kind == JqNode::Kind::number &&
        (factor.text == "0.001" || factor.text == "1e-3")) {
      report.add(Severity::warning, "rounding",
                 "0.001 is not exact, so `700 * 0.001` is more than 0.7; use `quantity`, or divide by 1000");
    }
  }
  for (const auto& call : rule.facts.calls) {
    if ((call.name == "tonumber" || call.name == "rtrimstr") && is_raw_quantity(call.input)) {
      report.add(Severity::warning, "quantity-as-string",
                 "{} can have any unit, which `{}` does not allow for; use `quantity`", call.input.quoted(), call.name);
    }
  }
}

}  // namespace projectgate::lint
