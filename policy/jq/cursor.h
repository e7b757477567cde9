#pragma once

#include <span>
#include <string_view>

#include "policy/jq/lexer.h"

namespace projectgate {

// Reads jq tokens from the front. Throws Unexpected at what it was not asked for.
class JqCursor {
 public:
  struct Unexpected {};

  explicit JqCursor(std::span<const JqToken> tokens = {}) : rest_(tokens) {}

  bool at_end() const { return rest_.empty(); }
  bool sees(JqToken::Kind kind) const { return !at_end() && rest_[0].kind == kind; }
  // A symbol or a word.
  bool sees(std::string_view text) const {
    return (sees(JqToken::Kind::symbol) || sees(JqToken::Kind::word)) && rest_[0].text == text;
  }

  const JqToken& take() {
    if (at_end()) throw Unexpected{};
    const JqToken& first = rest_[0];
    rest_ = rest_.subspan(1);
    return first;
  }
  bool skip(auto wanted) { return sees(wanted) && (take(), true); }
  std::string_view expect(auto wanted) {
    if (!sees(wanted)) throw Unexpected{};
    return take().text;
  }

  // Up to the `;` that ends an argument or a definition, or the bracket that closes around it.
  JqCursor take_clause() {
    const std::span<const JqToken> start = rest_;
    for (int brackets = 0, definitions = 0;; take()) {
      if (brackets == 0 && sees("def")) ++definitions;
      if (sees("(") || sees("\\(") || sees("[") || sees("{")) ++brackets;
      if ((sees(")") || sees("]") || sees("}")) && --brackets < 0) break;
      if (brackets == 0 && sees(";") && --definitions < 0) break;
    }
    return JqCursor(start.first(start.size() - rest_.size()));
  }

  std::size_t size() const { return rest_.size(); }

 private:
  std::span<const JqToken> rest_;
};

}  // namespace projectgate
