#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "policy/jq/lexer.h"
#include "policy/jq/variables.h"

// From what users write to the programs that libjq compiles. A compile first reads all of jq's builtins, so one
// program holds many rules, each in a scope of its own.
namespace projectgate {

// jq text without its comments, and all that it may refer to.
struct JqText {
  std::string text;
  std::set<std::string, std::less<>> words;
  RuleVariables variables;
  bool is_ambiguous = false;  // with_one_meaning() could not read it, so it must not run
};

// A series of `def`s.
class JqDefinitions {
 public:
  static Result<JqDefinitions> parse(std::string_view source);

  // Puts the definitions that `code` can reach in front of it.
  void prepend_to(JqText& code) const;
  std::set<std::string_view> names() const;

  // Those of builtins_*.jq, which suit the libjq that is linked.
  static const JqDefinitions& corrected_builtins();

 private:
  static Result<JqDefinitions> split(std::string_view text, std::span<const JqToken> tokens,
                                     JqText (*describe)(std::string text));

  std::vector<std::pair<std::string, JqText>> definitions_;
};

// One rule with its definitions, checked so that it cannot leave its scope or reach the outside world.
// Its `variables` include those that it reads through helpers.
Result<JqText> prepare_rule(std::string_view source, const JqDefinitions& definitions);

// The definitions that every rule sees.
std::string helper_source();

// Whether it names a helper of shared_pod.jq.
bool names_pod_helper(const JqText& code);

// If one of the rules names such a helper, the program also runs `__pod`, by the number after the last rule's.
std::string bundle_rules(std::span<const JqText* const> rules);

}  // namespace projectgate
