// Follows a program's tokens with JqFlows in place of values. Only these leave a value partly unread: an index by a
// constant, `.[]`, a test of its truth or type, and `==` or `!=` with a constant. All else consumes it.
#include "policy/jq/reach.h"

#include <algorithm>
#include <array>
#include <deque>

#include "policy/jq/cursor.h"
#include "policy/jq/flow.h"

namespace projectgate {
namespace {

// Not what these builtins do, but what they read and pass on. Any other consumes its input and its arguments.
constexpr std::string_view builtin_reach = R"jq(
  def empty: []; def not: []; def type: []; def values: .; def objects: .; def arrays: .; def strings: .;
  def select(f): (f) as $_ | .; def first(f): f; def isempty(f): f | not; def map(f): [.[] | f];
  def all(g; f): g | f | not; def any(g; f): all(g; f); def all(f): all(.[]; f); def any(f): all(f);
  def has(key): .[key] | not; def error(message): [message]; def path(f): [f];
)jq";

constexpr std::array<std::string_view, 18> jq_keywords = {"def",     "as",     "then",  "elif",  "else",   "end",
                                                          "and",     "or",     "catch", "label", "break",  "import",
                                                          "include", "module", "if",    "try",   "reduce", "foreach"};

// From the loosest. Those of one level differ in nothing that matters here.
enum class OperatorLevel { alternative, assignment, logic, comparison, arithmetic, none };

OperatorLevel operator_at(const JqCursor& code) {
  const auto sees_any = [&](std::initializer_list<std::string_view> operators) {
    return std::any_of(operators.begin(), operators.end(), [&](std::string_view each) { return code.sees(each); });
  };
  if (code.sees("//")) return OperatorLevel::alternative;
  if (sees_any({"=", "|=", "+=", "-=", "*=", "/=", "%=", "//="})) return OperatorLevel::assignment;
  if (sees_any({"and", "or"})) return OperatorLevel::logic;
  if (sees_any({"==", "!=", "<", "<=", ">", ">="})) return OperatorLevel::comparison;
  return sees_any({"+", "-", "*", "/", "%"}) ? OperatorLevel::arithmetic : OperatorLevel::none;
}

// A variable, a function or an argument, and the names that were in scope before it.
struct JqName {
  const JqName* outer;
  std::string_view name;
  bool is_variable = false;
  JqFlow value = {};
  std::vector<JqToken> parameters = {};
  JqCursor body{};
  const JqName* body_scope = nullptr;
};

class ReachTracer {
 public:
  void trace(std::span<const JqToken> tokens, JqReach& reach) {
    const JqName* scope = bind(nullptr, "oldObject", {{&reach.old_object}});
    whole_clause(JqCursor(tokens), scope, {{&reach.object}}).consume();
  }

 private:
  using Kind = JqToken::Kind;
  using Scope = const JqName*;

  // Ends the tracing of recursion, and bounds our own stack and time.
  class Descent {
   public:
    explicit Descent(ReachTracer& tracer) : depth_(tracer.depth_) {
      if (++depth_ > 200) throw JqCursor::Unexpected{};
    }
    ~Descent() { --depth_; }

   private:
    int& depth_;
  };

  void spend(std::size_t steps) {
    if ((steps_ += steps) > 200'000) throw JqCursor::Unexpected{};
  }

  Scope bind(Scope outer, std::string_view name, JqFlow value) {
    return &names_.emplace_back(JqName{outer, name, true, std::move(value)});
  }

  Scope find(Scope scope, std::string_view name, bool is_variable, std::size_t arity = 0) {
    for (; scope != nullptr; scope = scope->outer, spend(1)) {
      if (scope->name == name && scope->is_variable == is_variable && scope->parameters.size() == arity) break;
    }
    return scope;
  }

  Scope define(JqCursor& code, Scope outer) {
    JqName& function = names_.emplace_back(JqName{outer, code.expect(Kind::word)});
    if (code.skip("(")) {
      do function.parameters.push_back(code.take());
      while (code.skip(";"));
      code.expect(")");
    }
    code.expect(":");
    function.body = code.take_clause();
    code.expect(";");
    spend(function.body.size());
    return function.body_scope = &function;
  }

  Scope bind_pattern(JqCursor& code, Scope scope, const JqFlow& source) {
    if (code.sees(Kind::variable)) return bind(scope, code.take().text, source);
    source.consume();
    const bool is_array = code.skip("[");
    if (!is_array) code.expect("{");
    do {
      if (!is_array && code.skip(Kind::word)) code.expect(":");
      const Descent descent(*this);
      scope = bind_pattern(code, scope, {});
    } while (code.skip(","));
    code.expect(is_array ? "]" : "}");
    return scope;
  }

  JqFlow whole_clause(JqCursor code, Scope scope, const JqFlow& input) {
    spend(code.size());
    JqFlow output = pipeline(code, scope, input);
    if (!code.at_end()) throw JqCursor::Unexpected{};
    return output;
  }

  JqFlow enclosed(JqCursor& code, Scope scope, const JqFlow& input, std::string_view closer) {
    JqFlow output = pipeline(code, scope, input);
    code.expect(closer);
    return output;
  }

  JqFlow pipeline(JqCursor& code, Scope scope, JqFlow flow) {
    do {
      JqFlow output = alternative(code, scope, flow);
      while (code.skip(",")) output = output.with(alternative(code, scope, flow));
      flow = std::move(output);
    } while (code.skip("|"));
    return flow;
  }

  // What stands between commas. jq's versions disagree on an `as` after an operator, so that is left unexpected.
  JqFlow alternative(JqCursor& code, Scope scope, const JqFlow& input) {
    const Descent descent(*this);
    if (code.sees("def")) {
      while (code.skip("def")) scope = define(code, scope);
      return pipeline(code, scope, input);
    }
    const bool prefixed = code.sees("try") || code.sees("-");
    const JqFlow first = term(code, scope, input);
    if (prefixed || !code.skip("as")) return operations(code, scope, input, first, OperatorLevel::alternative);
    scope = bind_pattern(code, scope, first);
    code.expect("|");
    return pipeline(code, scope, input);
  }

  JqFlow operations(JqCursor& code, Scope scope, const JqFlow& input, JqFlow left, OperatorLevel loosest) {
    for (auto level = operator_at(code); level != OperatorLevel::none && level >= loosest; level = operator_at(code)) {
      const bool is_equality = code.sees("==") || code.sees("!=");
      code.take();
      const auto tighter = static_cast<OperatorLevel>(static_cast<int>(level) + 1);
      // The right side of `|=` sees what is being updated, which is no longer a constant that the input may be.
      const JqFlow seen = level == OperatorLevel::assignment ? input.consume() : input;
      const JqFlow right = operations(code, scope, seen, term(code, scope, seen), tighter);
      const bool shallow = level == OperatorLevel::logic || (is_equality && (left.is_constant || right.is_constant));
      left = shallow ? JqFlow{} : left.with(right);
      if (level != OperatorLevel::alternative) left = left.consume();
    }
    return left;
  }

  JqFlow term(JqCursor& code, Scope scope, const JqFlow& input) {
    const Descent descent(*this);
    // A leading `.` that a string follows is an index's.
    const bool dot = code.skip(".");
    JqFlow flow = dot || code.sees(Kind::field) ? input : primary(code, scope, input);
    if (dot && code.sees(Kind::string_start)) flow = flow.at(string(code, scope, input));
    while (true) {
      spend(4 * flow.places.size());  // each may add a place, which stays in memory
      if (code.sees(Kind::field)) {
        flow = flow.member(code.take().text);
      } else if (code.skip(".")) {
        flow = flow.at(string(code, scope, input));
      } else if (code.skip("[")) {
        flow = subscript(code, scope, input, flow);
      } else if (!code.skip("?")) {
        return flow;
      }
    }
  }

  JqFlow subscript(JqCursor& code, Scope scope, const JqFlow& input, const JqFlow& container) {
    if (code.skip("]")) return container.each();
    const JqFlow index = code.sees(":") ? JqFlow{} : pipeline(code, scope, input);
    if (code.skip("]")) return container.at(index);
    code.expect(":");
    if (!code.skip("]")) enclosed(code, scope, input, "]").consume();
    return container.with(index).consume();
  }

  JqFlow primary(JqCursor& code, Scope scope, const JqFlow& input) {
    if (code.skip(Kind::number)) return {.is_constant = true, .is_number = true};
    if (code.skip("null") || code.skip("true") || code.skip("false")) return {.is_constant = true};
    if (code.sees(Kind::string_start)) return string(code, scope, input);
    if (code.skip(Kind::format)) return (code.sees(Kind::string_start) ? string(code, scope, input) : input).consume();
    if (code.sees(Kind::variable)) return variable(code.take().text, scope);
    if (code.skip("..")) return input.consume();
    if (code.skip("-")) return term(code, scope, input).consume();
    if (code.skip("(")) return enclosed(code, scope, input, ")");
    if (code.skip("[")) return code.skip("]") ? JqFlow{} : enclosed(code, scope, input, "]").consume();
    if (code.skip("{")) return object(code, scope, input);
    if (code.skip("if")) return conditional(code, scope, input);
    if (code.skip("reduce") || code.skip("foreach")) return fold(code, scope, input);
    if (!code.skip("try")) return call(code, scope, input);
    const JqFlow tried = term(code, scope, input);
    return code.skip("catch") ? tried.with(term(code, scope, {})) : tried;
  }

  JqFlow variable(std::string_view name, Scope scope) {
    const JqName* bound = find(scope, name, true);
    return bound != nullptr ? bound->value : JqFlow{};
  }

  JqFlow string(JqCursor& code, Scope scope, const JqFlow& input) {
    code.expect(Kind::string_start);
    JqFlow flow = {.is_constant = true};
    if (code.sees(Kind::string_text)) flow.text = code.take().text;
    if (flow.text && flow.text->find('\\') != std::string_view::npos) flow.text.reset();
    while (!code.skip(Kind::string_end)) {
      if (code.skip(Kind::string_text)) continue;
      code.expect("\\(");
      flow = enclosed(code, scope, input, ")").consume();
    }
    return flow;
  }

  JqFlow object(JqCursor& code, Scope scope, const JqFlow& input) {
    while (!code.skip("}")) {
      if (!code.skip(Kind::word)) primary(code, scope, input).consume();
      JqFlow value = input;  // for {name}, more than it takes
      if (code.skip(":")) {
        do value = term(code, scope, value);
        while (code.skip("|"));
      }
      value.consume();
      if (!code.sees("}")) code.expect(",");
    }
    return {};
  }

  JqFlow conditional(JqCursor& code, Scope scope, const JqFlow& input) {
    JqFlow output;
    do {
      enclosed(code, scope, input, "then");
      output = output.with(pipeline(code, scope, input));
    } while (code.skip("elif"));
    output = output.with(code.skip("else") ? pipeline(code, scope, input) : input);
    code.expect("end");
    return output;
  }

  JqFlow fold(JqCursor& code, Scope scope, const JqFlow& input) {
    const JqFlow source = term(code, scope, input);
    code.expect("as");
    const Scope inner = bind_pattern(code, scope, source);
    code.expect("(");
    pipeline(code, scope, input).consume();
    while (code.skip(";")) pipeline(code, inner, {}).consume();
    code.expect(")");
    return {};
  }

  JqFlow call(JqCursor& code, Scope scope, const JqFlow& input) {
    const std::string_view name = code.expect(Kind::word);
    if (std::find(jq_keywords.begin(), jq_keywords.end(), name) != jq_keywords.end()) throw JqCursor::Unexpected{};
    std::vector<JqCursor> arguments;
    if (code.skip("(")) {
      do spend(arguments.emplace_back(code.take_clause()).size());
      while (code.skip(";"));
      code.expect(")");
    }
    const JqName* function = find(scope, name, false, arguments.size());
    if (function == nullptr) {
      for (const JqCursor& argument : arguments) whole_clause(argument, scope, {}).consume();
      return input.consume();
    }
    Scope inner = function->body_scope;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const JqToken& parameter = function->parameters[i];
      inner = &names_.emplace_back(JqName{inner, parameter.text, false, {}, {}, arguments[i], scope});
      if (parameter.kind == Kind::variable)
        inner = bind(inner, parameter.text, whole_clause(arguments[i], scope, input));
    }
    return whole_clause(function->body, inner, input);
  }

  std::deque<JqName> names_;
  std::size_t steps_ = 0;
  int depth_ = 0;
};

}  // namespace

JqReach reach_of(std::string_view program) {
  const std::string source = std::string(builtin_reach).append(program);
  try {
    JqReach reach;
    if (const auto tokens = lex_jq(source)) {
      ReachTracer().trace(*tokens, reach);
      return reach;
    }
  } catch (const JqCursor::Unexpected&) {
    // Falls through to everything.
  }
  return {{.whole = true}, {.whole = true}};
}

}  // namespace projectgate
