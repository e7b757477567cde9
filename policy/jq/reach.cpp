// Follows a rule's tree, and notes which places in the object each expression may give. To give a place selects little:
// a scalar, or an object or array with nothing in it. That is enough to index it by a constant, to iterate it, to test
// its truth or type, and to compare it with a constant by `==` or `!=`. Every other use selects the place whole.
#include "policy/jq/reach.h"

#include <algorithm>
#include <set>

#include "base/embedded.h"
#include "base/ranges.h"
#include "policy/jq/names.h"
#include "policy/jq/source.h"

namespace projectgate {

namespace {

// What an expression may give. Each value is at one of `places`, or is made only of what is selected whole.
struct JqOutputs {
  static constexpr std::size_t most_places = 32;
  static constexpr std::size_t deepest_place = 32;

  std::vector<FieldSelection*> places = {};
  const JqNode* constant = nullptr;  // if it gives nothing but this scalar

  // Gives what is computed from the values.
  JqOutputs read_whole() const {
    for (FieldSelection* place : places) place->whole = true;
    return {};
  }

  JqOutputs together_with(const JqOutputs& other) const {
    JqOutputs both{places};
    for (FieldSelection* place : other.places) {
      if (!contains(places, place)) both.places.push_back(place);
    }
    return both.places.size() > most_places ? both.read_whole() : both;
  }

  // The member `key` of each value or, without a key, all its items and members.
  JqOutputs inside(const std::string* key = nullptr) const {
    JqOutputs parts;
    for (FieldSelection* place : places) {
      if (place->depth == deepest_place) place->whole = true;
      if (place->whole) continue;
      std::unique_ptr<FieldSelection>& part = key != nullptr ? place->members[*key] : place->each;
      if (!part) part = std::make_unique<FieldSelection>(FieldSelection{.depth = place->depth + 1});
      parts.places.push_back(part.get());
    }
    return parts;
  }

  JqOutputs at(const JqOutputs& key) const {
    if (key.constant != nullptr && key.constant->kind == JqNode::Kind::string) return inside(&key.constant->text);
    if (key.constant != nullptr && key.constant->kind == JqNode::Kind::number) return inside();
    return together_with(key).read_whole();  // an array as the key searches, and an object slices
  }
};

class ReachTracer {
 public:
  struct GiveUp {};  // thrown at what is not understood, too deep or too costly

  JqReach reach_of(const JqNode& rule) {
    static const JqNode library = parse_jq(std::string(embedded::builtin_reach()[0].text) + helper_source()).value();
    static JqNames<JqOutputs> library_names;
    static const Scope library_scope = library_names.define(nullptr, library);

    JqReach reach;
    reach_ = &reach;
    trace(rule, {{&reach.object}}, library_scope).read_whole();
    // The error "Invalid path expression" quotes a value that need not be selected whole.
    if (takes_paths_ && reads_errors_) throw GiveUp{};
    reach.may_take_paths = takes_paths_;
    return reach;
  }

 private:
  using Kind = JqNode::Kind;
  using Scope = JqNames<JqOutputs>::Scope;

  // These end the tracing of recursion, and bound its stack, time and memory.
  static constexpr std::size_t deepest_trace = 200;
  static constexpr std::size_t most_steps = 50'000;
  static constexpr std::size_t most_names_searched = 2'000'000;

  JqOutputs trace(const JqNode& node, const JqOutputs& input, Scope scope) {
    if (depth_ > deepest_trace || steps_ > most_steps || names_.searched() > most_names_searched) throw GiveUp{};
    if (node.depends_on_version) throw GiveUp{};
    ++depth_;
    JqOutputs outputs = trace_by_kind(node, input, scope);
    --depth_;
    steps_ += 1 + outputs.places.size();
    return outputs;
  }

  JqOutputs read_whole(std::span<const JqNode> nodes, const JqOutputs& input, Scope scope) {
    for (const JqNode& node : nodes) trace(node, input, scope).read_whole();
    return {};
  }

  JqOutputs trace_by_kind(const JqNode& node, const JqOutputs& input, Scope scope) {
    const auto child = [&](std::size_t i) { return trace(node.children[i], input, scope); };
    switch (node.kind) {
      case Kind::identity:
        return input;
      case Kind::literal:
      case Kind::number:
      case Kind::string:
        return {.constant = &node};
      case Kind::variable:
        if (const Scope bound = names_.find(scope, node.text)) return bound->value;
        return rule_variable(std::string_view(node.text).substr(1));
      case Kind::field:
        return child(0).inside(&node.text);
      case Kind::iterate:
        return child(0).inside();
      case Kind::index:
        return child(0).at(child(1));
      case Kind::slice:
      case Kind::interpolation:
      case Kind::array:
      case Kind::object:
        return read_whole(node.children, input, scope);
      case Kind::conditional:
        child(0);  // only its truth matters
        return child(1).together_with(child(2));
      case Kind::attempt:
        return attempt(node, input, scope);
      case Kind::pipe:
        return pipe(node, input, scope);
      case Kind::operation:
        return operation(node, input, scope);
      case Kind::binding:
      case Kind::fold:
        return binding(node, input, scope);
      case Kind::definitions:
        if (std::ranges::any_of(node.children, redefines_syntax)) throw GiveUp{};
        steps_ += node.children.size();
        return trace(node.children.back(), input, names_.define(scope, node));
      case Kind::call:
        // A rule can name a __try of its own, but only before a colon, so never with arguments.
        if (node.text == "__try" && !node.children.empty()) return attempt(node, input, scope);
        return call(node, input, scope);
      default:  // labels
        throw GiveUp{};
    }
  }

  JqOutputs rule_variable(std::string_view name) {
    if (name == "oldObject") return {{&reach_->old_object}};
    for (const RuleVariable variable : context_variables) {
      if (name == rule_variable_names[index_of(variable)]) return {{&reach_->context[variable]}};
    }
    return {};
  }

  JqOutputs attempt(const JqNode& node, const JqOutputs& input, Scope scope) {
    const JqOutputs body = trace(node.children[0], input, scope);
    return node.children.size() == 1 ? body : body.together_with(handler(node.children[1], scope));
  }

  JqOutputs handler(const JqNode& node, Scope scope) {
    reads_errors_ |= node.kind != Kind::literal && node.kind != Kind::number && node.kind != Kind::string;
    return trace(node, {}, scope);
  }

  JqOutputs pipe(const JqNode& node, JqOutputs outputs, Scope scope) {
    for (const JqNode& stage : node.children) outputs = trace(stage, outputs, scope);
    return outputs;
  }

  JqOutputs operation(const JqNode& node, const JqOutputs& input, Scope scope) {
    const std::string& op = node.text;
    if (jq_operator(op) == JqOperator::assignment) {
      takes_paths_ = true;
      return read_whole(node.children, input.read_whole(), scope);
    }
    if ((op == "==" || op == "!=") && node.children.size() == 2 && is_empty_array(node.children[1])) {
      return test_for_emptiness(node.children[0], input, scope);
    }
    JqOutputs left = trace(node.children[0], input, scope);
    for (const JqNode& operand : std::span(node.children).subspan(1)) {
      const JqOutputs right = trace(operand, input, scope);
      const bool has_constant = left.constant != nullptr || right.constant != nullptr;
      if (op == "," || op == "//") {
        left = left.together_with(right);
      } else if (op == "and" || op == "or" || ((op == "==" || op == "!=") && has_constant)) {
        left = {};
      } else {
        left = left.together_with(right).read_whole();
      }
    }
    return left;
  }

  static bool is_empty_array(const JqNode& node) { return node.kind == Kind::array && node.children.empty(); }

  // It matters how many items there are, and not what is in them.
  JqOutputs test_for_emptiness(const JqNode& list, const JqOutputs& input, Scope scope) {
    if (list.kind != Kind::array || list.depends_on_version) {
      trace(list, input, scope).inside();
    } else if (!list.children.empty()) {
      trace(list.children[0], input, scope);
    }
    return {};
  }

  JqOutputs binding(const JqNode& node, const JqOutputs& input, Scope scope) {
    const JqOutputs source = trace(node.children[0], input, scope);
    // The parts of a value are read whole, so it does not matter which of them a repeated name gets.
    const auto part_of = [&](const JqNode& part, const JqOutputs& value) {
      return trace(part, value, scope).read_whole();
    };
    const Scope inner = names_.destructure(scope, node.children[1], source, part_of);
    if (node.kind == Kind::binding) return trace(node.children[2], input, inner);
    // A fold's state is read whole, from its first value on.
    const JqOutputs state = trace(node.children[2], input, scope).read_whole();
    return read_whole(std::span(node.children).subspan(3), state, inner);
  }

  JqOutputs call(const JqNode& node, const JqOutputs& input, Scope scope) {
    static const std::set<std::string_view> path_builtins = {"path", "del", "pick", "_assign", "_modify"};
    takes_paths_ |= path_builtins.contains(node.text);
    steps_ += node.children.size();
    const Scope function = names_.find(scope, node.text, node.children.size());
    if (function == nullptr) return read_whole(node.children, input.read_whole(), scope);
    if (function->code->kind != Kind::definition) return trace(*function->code, input, function->caller);
    const auto value_of = [&](const JqNode& argument) { return trace(argument, input, scope); };
    return trace(function->code->children[0], input, names_.enter(function, node, scope, value_of));
  }

  // libjq turns operators and formats into calls by these names, which a rule's own definitions would then get.
  static bool redefines_syntax(const JqNode& definition) {
    static const std::set<std::string_view> names = {
        "_plus",   "_minus",   "_multiply",  "_divide", "_mod",    "_equal",  "_notequal", "_less",
        "_lesseq", "_greater", "_greatereq", "_assign", "_modify", "_negate", "$_negate",  "format"};
    const auto is_taken = [](const std::string& name) { return names.contains(name); };
    return definition.kind == Kind::definition &&
           (is_taken(definition.text) || std::ranges::any_of(definition.parameters, is_taken));
  }

  JqReach* reach_ = nullptr;
  JqNames<JqOutputs> names_;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
  bool takes_paths_ = false;
  bool reads_errors_ = false;
};

// A slip in `$lookups.NAME` or an unknown half of `$cluster` must be caught also in a rule that cannot be traced.
void add_named_members(const JqNode& node, JqReach& reach) {
  for (const JqNode& child : node.children) add_named_members(child, reach);
  if (node.kind != JqNode::Kind::field || node.children[0].kind != JqNode::Kind::variable) return;
  for (const RuleVariable variable : {RuleVariable::lookups, RuleVariable::cluster}) {
    if (node.children[0].text.substr(1) != rule_variable_names[index_of(variable)]) continue;
    reach.context[variable].members[node.text] =
        std::make_unique<FieldSelection>(FieldSelection{.whole = true, .depth = 1});
  }
}

JqReach traced_reach(std::string_view rule) {
  const std::optional<JqNode> tree = parse_jq(rule);
  try {
    if (tree) return ReachTracer().reach_of(*tree);
  } catch (const ReachTracer::GiveUp&) {
  }
  JqReach everything{.object = {.whole = true}, .old_object = {.whole = true}};
  for (const RuleVariable variable : context_variables) everything.context[variable].whole = true;
  if (tree) add_named_members(*tree, everything);
  return everything;
}

// A status changes all the time, and is no part of $application or $appProject.
void keep_metadata_and_spec(FieldSelection& selection) {
  FieldSelection kept;
  for (const char* key : {"metadata", "spec"}) {
    if (selection.whole || selection.each) {
      kept.members[key] = std::make_unique<FieldSelection>(FieldSelection{.whole = true, .depth = 1});
    } else if (selection.members.contains(key)) {
      kept.members[key] = std::move(selection.members[key]);
    }
  }
  selection = std::move(kept);
}

}  // namespace

JqReach reach_of(std::string_view rule) {
  JqReach reach = traced_reach(rule);
  for (auto& [variable, selection] : reach.context) {
    if (variable == RuleVariable::application || variable == RuleVariable::app_project)
      keep_metadata_and_spec(selection);
  }
  return reach;
}

}  // namespace projectgate
