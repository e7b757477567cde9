#include <cstdint>
#include <cstdlib>

#include "policy/jq/reach.h"
#include "policy/jq/source.h"
#include "policy/jq/syntax.h"

// Any text is safe as a rule and as `defs`. A rule that the parser reads is still readable once it is rewritten.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto definitions = JqDefinitions::parse(text);
  const auto rule = definitions ? prepare_rule("f", *definitions) : prepare_rule(text, {});
  if (!rule) return 0;
  const JqText* const bundled = &*rule;
  bundle_rules({&bundled, 1});
  reach_of(rule->text);
  // The added brackets can take a longer one past the limit on nesting.
  constexpr std::size_t short_rule = 100;
  if (definitions || size >= short_rule || !parse_jq(text)) return 0;
  // The parser takes definitions with nothing after them, for the sake of `defs`. In a rule, libjq refuses those.
  if (lex_jq(text).value().back().text != ";" && !parse_jq(rule->text)) std::abort();
  return 0;
}
