#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lint/infer/inferred.h"
#include "policy/jq/syntax.h"

namespace projectgate::lint {

// What a rule does, as far as can be told from its text. The checks draw their conclusions from this.
struct JqFacts {
  // What `.` is at one place in the rule.
  struct Dot {
    Inferred value;
    std::shared_ptr<const Dot> outer;  // what it was before a pipe or a function, such as `all`, changed it
  };
  struct Access {
    Inferred owner;
    std::string name;
    bool in_definition;
    std::shared_ptr<const Dot> dot;
    bool of_dot;  // the owner is `.` itself
  };
  struct Binary {
    std::string op;
    Inferred left;
    Inferred right;
    const JqNode* right_node;
    bool negated;  // a `not` turns its result round
  };
  struct Call {
    std::string name;
    Inferred input;
    Inferred argument;  // the first, if it has one
    bool negated;
    bool is_guarded;  // a test has come before it, which may keep null away
  };

  Inferred result;
  std::vector<Access> accesses;
  std::vector<Binary> binaries;
  std::vector<Call> calls;
  std::vector<Inferred> reads;            // every value that has a path
  std::vector<Inferred> bare_iterations;  // what `[]` is applied to, without a `?` or a test before it
  bool tests_assignment = false;          // what `=` gives is taken for true or false

  bool calls_function(std::string_view name) const;
  // A rule that asks what it has been given may have branches that are meant for something else.
  bool asks_type() const { return calls_function("type"); }
  bool asks_kind() const;
};

struct JqInputs {
  Inferred object = {};
  JsonView params = {};
  const JqNode* defs = nullptr;
  const VariableShapes* variables = nullptr;
};

// What the user wrote of a policy's defs. With `workloads`, our helpers on pods stand before that. More is known of
// them by their names than their text would tell.
std::optional<JqNode> parse_own_defs(std::string_view defs);

// Follows the shapes of values through a rule. A rule too involved to follow gives no facts.
JqFacts gather_facts(const JqNode& rule, const JqInputs& inputs);

}  // namespace projectgate::lint
