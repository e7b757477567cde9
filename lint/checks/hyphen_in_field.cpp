#include <algorithm>

#include "base/text.h"
#include "lint/checks/checks.h"
#include "policy/jq/lexer.h"

namespace projectgate::lint {
namespace {

bool holds_user_keys(const JqToken& token) {
  const auto name = token.text;
  return token.kind == JqToken::Kind::field &&
         (name == "labels" || name == "annotations" || name == "data" || name == "nodeSelector");
}

}  // namespace

// Works on tokens, since such a rule often does not compile, and libjq's message does not say why.
void check_hyphen_in_field(const RuleUnderCheck& rule, const Reporter& report) {
  const auto lexed = lex_jq(rule.jq);
  if (!lexed) return;
  const auto& tokens = *lexed;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const JqToken& field = tokens[i];
    const JqToken& after = tokens[i + 2];
    const std::size_t start = field.offset + 1;
    const bool joined = tokens[i + 1].text == "-" && after.offset == start + field.text.size() + 1;
    if (field.kind != JqToken::Kind::field || !joined) continue;
    // `.spec.replicas-1` is a subtraction on purpose.
    const bool is_key = after.kind == JqToken::Kind::word ||
                        (after.kind == JqToken::Kind::number && i > 0 && holds_user_keys(tokens[i - 1]));
    if (!is_key) continue;
    const auto ends_key = [](unsigned char c) { return c != '-' && c != '_' && !is_alphanumeric(c); };
    const std::string key(rule.jq.begin() + start, std::find_if(rule.jq.begin() + start, rule.jq.end(), ends_key));
    report.add(Severity::error, "hyphen-in-field", "jq reads `.{0}` as a subtraction; write `.\"{0}\"`", key);
  }
}

}  // namespace projectgate::lint
