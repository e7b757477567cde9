#include "lint/infer/jq_facts.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/embedded.h"
#include "base/limits.h"
#include "lint/infer/jq_functions.h"
#include "policy/jq/names.h"

namespace projectgate::lint {
namespace {

// Definitions that call each other can take exponential time to follow.
constexpr std::size_t most_steps = 4000;
// No real path is this long, and each step copies its path.
constexpr std::size_t longest_path = 400;

// A name that no rule can spell. It is in scope in the body of a definition.
constexpr std::string_view inside_definition = "(definition)";

Inferred arithmetic_result(std::string_view op, const Inferred& left, const Inferred& right) {
  using Type = Schema::Type;
  if (left.is(Type::number) && right.is(Type::number)) return value_of_type(Type::number);
  if (op != "+") return {};
  if (left.is(Type::string) && right.is(Type::string)) return value_of_type(Type::string);
  if (left.is(Type::array) && right.is(Type::array)) return array_of(either(element_of(left), element_of(right)));
  return {};
}

class FactGatherer {
 public:
  explicit FactGatherer(const JqInputs& inputs) : inputs_(inputs) {}

  JqFacts gather(const JqNode& rule) {
    const Scope scope = inputs_.defs != nullptr ? names_.define(nullptr, *inputs_.defs) : nullptr;
    Inferred object = inputs_.object;
    object.path = ".";
    facts_.result = tested(follow_on(rule, object, scope));
    return gave_up_ ? JqFacts{} : std::move(facts_);
  }

 private:
  using Kind = JqNode::Kind;
  using Type = Schema::Type;
  using Scope = JqNames<Inferred>::Scope;

  // `input` is one value; the result counts the outputs for that one.
  Inferred follow(const JqNode& node, const Inferred& input, Scope scope) {
    gave_up_ |= ++steps_ > most_steps || depth_ > limits::nesting;
    if (gave_up_) return {};
    ++depth_;
    Inferred value = follow_by_kind(node, input, scope);
    --depth_;
    if (value.path.size() > longest_path) value.path.clear();
    return value;
  }

  // The same, where `input` may be another value than `.` has been so far.
  Inferred follow_on(const JqNode& node, const Inferred& input, Scope scope) {
    const auto before = dot_;
    if (!dot_ || input.path.empty() || input.path != dot_->value.path) {
      dot_ = std::make_shared<const JqFacts::Dot>(JqFacts::Dot{input, before});
    }
    Inferred value = follow(node, input, scope);
    dot_ = before;
    return value;
  }

  Inferred follow_by_kind(const JqNode& node, const Inferred& input, Scope scope) {
    const auto child = [&](std::size_t i) { return follow(node.children[i], input, scope); };
    switch (node.kind) {
      case Kind::identity:
        return input;
      case Kind::literal:
        return value_of_type(node.text == "null" ? Type::null : Type::boolean);
      case Kind::number:
        return value_of_type(Type::number);
      case Kind::string:
        return {.shapes = {&plain_schema(Type::string)}, .texts = {node.text}};
      case Kind::interpolation:
        return built_from(node, Type::string, input, scope);
      case Kind::object:
        return built_from(node, Type::object, input, scope);
      case Kind::array:
        return array_of(node.children.empty() ? no_value() : child(0));
      case Kind::variable:
        return variable(node.text, scope);
      case Kind::field:
      case Kind::index:
      case Kind::slice:
      case Kind::iterate:
        return subscripted(node, input, scope);
      case Kind::attempt:
        return attempt(node, input, scope);
      case Kind::call:
        return call(node, input, scope);
      case Kind::pipe:
        return pipe(node, input, scope);
      case Kind::operation:
        return operation(node, input, scope);
      case Kind::conditional:
        return conditional(node, input, scope);
      case Kind::binding:
      case Kind::fold:
        return bound(node, input, scope);
      case Kind::definitions:
        return follow(node.children.back(), input, names_.define(scope, node));
      case Kind::label:
        return one_of(child(0));
      default:
        return {};
    }
  }

  Inferred read(Inferred value) {
    if (!value.path.empty()) facts_.reads.push_back(value);
    return value;
  }

  Inferred tested(Inferred value) {
    facts_.tests_assignment |= value.assigned;
    has_tested_ = true;
    return value;
  }

  Inferred built_from(const JqNode& node, Type type, const Inferred& input, Scope scope) {
    Inferred value = value_of_type(type);
    for (const auto& part : node.children) value = for_each_of(follow(part, input, scope), std::move(value));
    // `{}` stands in for a missing object, and adds no fields to those that the other could have.
    if (node.children.empty() && type == Type::object) value.shapes = {&plain_schema(Type::null)};
    return value;
  }

  Inferred variable(const std::string& name, Scope scope) {
    static const std::set<std::string_view> text_variables = {"$operation", "$user", "$namespace", "$project", "$app"};
    static const Schema list_of_texts{.type = Type::array, .element = &plain_schema(Type::string)};
    if (const Scope bound = names_.find(scope, name)) return bound->value;
    Inferred value = name == "$oldObject" ? inputs_.object : Inferred{};
    if (text_variables.contains(name)) value = value_of_type(Type::string);
    if (name == "$groups") value.shapes = {&list_of_texts};
    if (inputs_.variables != nullptr && inputs_.variables->contains(name)) value.shapes = inputs_.variables->at(name);
    if (name == "$params") value.constant = inputs_.params;
    value.path = name;
    return read(std::move(value));
  }

  Inferred access(const Inferred& owner, const std::string& name, bool of_dot, Scope scope) {
    facts_.accesses.push_back({.owner = owner,
                               .name = name,
                               .in_definition = names_.find(scope, inside_definition) != nullptr,
                               .dot = dot_,
                               .of_dot = of_dot});
    return read(field_of(owner, name));
  }

  Inferred subscripted(const JqNode& node, const Inferred& input, Scope scope) {
    Inferred owner = follow(node.children[0], input, scope);
    if (node.kind == Kind::slice) {
      const Inferred from = follow(node.children[1], input, scope);
      return for_each_of(from, for_each_of(follow(node.children[2], input, scope), owner));
    }
    if (node.kind == Kind::field) {
      return for_each_of(owner, access(owner, node.text, node.children[0].kind == Kind::identity, scope));
    }
    if (node.kind == Kind::iterate) {
      if (attempted_ != &node && !has_tested_) facts_.bare_iterations.push_back(owner);
      owner.several = true;
      return for_each_of(owner, read(element_of(owner)));
    }
    const JqNode& key = node.children[1];
    const Inferred keys = follow(key, input, scope);
    Inferred element = element_of(owner, key.kind == Kind::number ? "[" + key.text + "]" : "");
    return for_each_of(owner, for_each_of(keys, read(std::move(element))));
  }

  Inferred attempt(const JqNode& node, const Inferred& input, Scope scope) {
    const JqNode* const outer = std::exchange(attempted_, &node.children.front());
    const Inferred value = follow(node.children[0], input, scope);
    attempted_ = outer;
    return node.children.size() == 1 ? value : either(value, follow_on(node.children[1], {}, scope));
  }

  Inferred pipe(const JqNode& node, Inferred value, Scope scope) {
    const auto is_not = [](const JqNode& stage) { return stage.kind == Kind::call && stage.text == "not"; };
    negated_ ^= std::ranges::count_if(node.children, is_not) % 2 == 1;
    for (const JqNode& stage : node.children) {
      negated_ ^= is_not(stage);
      value = for_each_of(value, follow_on(stage, one_of(value), scope));
    }
    return value;
  }

  Inferred conditional(const JqNode& node, const Inferred& input, Scope scope) {
    const Inferred condition = tested(follow(node.children[0], input, scope));
    const Inferred then = follow(node.children[1], input, scope);
    return for_each_of(condition, either(then, follow(node.children[2], input, scope)));
  }

  Inferred operation(const JqNode& node, const Inferred& input, Scope scope) {
    const std::string& op = node.text;
    // An assignment makes an object of a shape that no schema has.
    if (jq_operator(op) == JqOperator::assignment) return {.assigned = op == "="};
    Inferred value = follow(node.children[0], input, scope);
    for (const JqNode& right : std::span(node.children).subspan(1)) {
      value = binary({op, value, follow(right, input, scope), &right, negated_});
    }
    return value;
  }

  Inferred binary(JqFacts::Binary fact) {
    const auto& [op, left, right, right_node, negated] = facts_.binaries.emplace_back(std::move(fact));
    const bool is_test = op == "and" || op == "or" || jq_operator(op) == JqOperator::comparison;
    facts_.tests_assignment |= (op == "and" || op == "or") && (left.assigned || right.assigned);
    if (op != "," && op != "//") {
      Inferred result = is_test ? value_of_type(Type::boolean) : arithmetic_result(op, left, right);
      return for_each_of(left, for_each_of(right, std::move(result)));
    }
    Inferred value = either(left, right);
    if (op == ",") {
      // `(select(a) | x), (select(b) | y)` may well give exactly one.
      value.several |= !left.filtered && !right.filtered;
      value.filtered = false;
    } else {
      value.optional = right.optional;
      value.may_be_absent = right.may_be_absent;
      value.filtered = right.filtered;
    }
    return value;
  }

  Inferred bound(const JqNode& node, const Inferred& input, Scope scope) {
    const Inferred source = follow(node.children[0], input, scope);
    const auto part_of = [&](const JqNode& part, const Inferred& whole) {
      return one_of(follow_on(part, whole, scope));
    };
    const Scope inner = names_.destructure(scope, node.children[1], one_of(source), part_of);
    if (node.kind == Kind::binding) return for_each_of(source, follow(node.children[2], input, inner));
    follow(node.children[2], input, scope);
    for (const JqNode& step : std::span(node.children).subspan(3)) follow_on(step, {}, inner);
    return {};
  }

  Inferred call(const JqNode& node, const Inferred& input, Scope scope) {
    if (const Scope own = names_.find(scope, node.text, node.children.size())) {
      if (own->code->kind != Kind::definition) return follow(*own->code, input, own->caller);
      return call_definition(own, node, input, scope);
    }
    if (node.text == "has" && node.children.size() == 1 && node.children[0].kind == Kind::string) {
      access(input, node.children[0].text, true, scope);
    }
    if (node.text == "not") tested(input);
    const bool takes_test = node.text == "all" || node.text == "any" || node.text == "select";
    JqFacts::Call fact{.name = node.text, .input = input, .negated = negated_, .is_guarded = has_tested_};
    has_tested_ |= node.text == "values" || node.text == "strings" || node.text == "arrays" || node.text == "objects";
    Inferred result = result_of_call(node.text, node.children.size(), input, [&](std::size_t i, const Inferred& given) {
      Inferred argument = follow_on(node.children[i], given, scope);
      if (i == 0) fact.argument = argument;
      return takes_test && i + 1 == node.children.size() ? tested(argument) : argument;
    });
    facts_.calls.push_back(std::move(fact));
    return read(std::move(result));
  }

  Inferred call_definition(Scope function, const JqNode& node, const Inferred& input, Scope caller) {
    const JqNode& definition = *function->code;
    if (called_.contains(&definition)) return {};
    Inferred runs;
    const Scope scope = names_.enter(function, node, caller, [&](const JqNode& argument) {
      const Inferred value = follow(argument, input, caller);
      runs = for_each_of(value, runs);
      return one_of(value);
    });
    called_.insert(&definition);
    Inferred result = follow(definition.children[0], input, names_.add({scope, inside_definition}));
    called_.erase(&definition);
    return for_each_of(runs, std::move(result));
  }

  const JqInputs& inputs_;
  JqFacts facts_;
  JqNames<Inferred> names_;
  std::set<const JqNode*> called_;
  std::shared_ptr<const JqFacts::Dot> dot_;
  const JqNode* attempted_ = nullptr;  // what the nearest `?` follows
  bool has_tested_ = false;
  bool negated_ = false;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
  bool gave_up_ = false;
};

}  // namespace

bool JqFacts::calls_function(std::string_view name) const {
  return std::ranges::count(calls, name, &Call::name) > 0;
}

bool JqFacts::asks_kind() const {
  return std::ranges::any_of(
      reads, [](const Inferred& value) { return value.path == ".kind" || value.path == ".apiVersion"; });
}

std::optional<JqNode> parse_own_defs(std::string_view defs) {
  for (const EmbeddedFile& helpers : embedded::jq_helpers()) {
    const std::size_t at = defs.find(helpers.text);
    if (at != std::string_view::npos) defs.remove_prefix(at + helpers.text.size());
  }
  return parse_jq(defs);
}

JqFacts gather_facts(const JqNode& rule, const JqInputs& inputs) {
  return FactGatherer(inputs).gather(rule);
}

}  // namespace projectgate::lint
