#pragma once

#include <deque>

#include "policy/jq/syntax.h"

namespace projectgate {

// jq's rules of scope, for an analysis that follows a tree with `Value`s in place of JSON. The tree must outlive it.
template <typename Value>
class JqNames {
 public:
  // A variable, a function or a function's argument, and through `outer` all the names that are visible beside it.
  struct Name {
    const Name* outer;
    std::string_view name;
    Value value = {};              // of a variable
    const JqNode* code = nullptr;  // a `definition`, or an argument
    const Name* caller = nullptr;  // the scope that an argument runs in
  };
  using Scope = const Name*;

  Scope find(Scope scope, std::string_view name, std::size_t arity = 0) {
    for (; scope != nullptr; scope = scope->outer, ++searched_) {
      if (scope->name == name && (scope->code != nullptr ? scope->code->parameters.size() : 0) == arity) break;
    }
    return scope;
  }
  // How many names find() has passed over.
  std::size_t searched() const { return searched_; }

  Scope add(Name name) { return &names_.emplace_back(std::move(name)); }

  Scope define(Scope scope, const JqNode& definitions) {
    for (const JqNode& each : definitions.children) {
      if (each.kind == JqNode::Kind::definition) scope = add({.outer = scope, .name = each.text, .code = &each});
    }
    return scope;
  }

  // `follow(node, value)` gives a part of a value. A computed key runs on that value, and sees no name of the pattern.
  Scope destructure(Scope scope, const JqNode& pattern, const Value& value, const auto& follow) {
    if (!pattern.text.empty()) return add({scope, pattern.text, value});
    for (std::size_t i = 0; i < pattern.children.size(); i += 2) {
      scope = destructure(scope, pattern.children[i + 1], follow(pattern.children[i], value), follow);
    }
    return scope;
  }

  // The scope of the body of `function`. A parameter `$x` is both a function `x` and what `value_of(argument)` gives.
  Scope enter(Scope function, const JqNode& call, Scope caller, const auto& value_of) {
    Scope scope = function;
    for (std::size_t i = 0; i < call.children.size(); ++i) {
      const std::string_view name = function->code->parameters[i];
      const bool is_variable = name.starts_with('$');
      scope =
          add({.outer = scope, .name = name.substr(is_variable ? 1 : 0), .code = &call.children[i], .caller = caller});
      if (is_variable) scope = add({scope, name, value_of(call.children[i])});
    }
    return scope;
  }

 private:
  std::deque<Name> names_;
  std::size_t searched_ = 0;
};

}  // namespace projectgate
