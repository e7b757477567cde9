#include "policy/jq/source.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/limits.h"
#include "base/ranges.h"
#include "policy/jq/one_meaning.h"

namespace projectgate {

namespace {

using TokenKind = JqToken::Kind;

// What reads the environment, files, input or the clock, prints or halts.
constexpr std::array<std::string_view, 15> closed_builtins = {
    "env",   "input",  "_input", "inputs",     "input_filename",  "input_line_number", "now",          "modulemeta",
    "debug", "stderr", "halt",   "halt_error", "get_search_list", "get_prog_origin",   "get_jq_origin"};

struct LexedJq {
  std::string text;  // blank between the tokens, since jq's versions disagree on comments and carriage returns
  std::vector<JqToken> tokens;
};

Result<LexedJq> lex_without_comments(std::string_view source) {
  if (source.size() > limits::rule_text) {
    return fail("it is longer than the limit of {} KiB; split it", limits::rule_text / limits::kib);
  }
  std::vector<JqToken> tokens = TRY(lex_jq(source));
  std::string text(source.size(), ' ');
  for (const JqToken& token : tokens) {
    text[token.offset] = source[token.offset];
    std::ranges::copy(token.text, text.begin() + (token.text.data() - source.data()));
  }
  return LexedJq{std::move(text), std::move(tokens)};
}

bool token_is(std::span<const JqToken> tokens, std::size_t at, TokenKind kind, std::string_view text) {
  return at < tokens.size() && tokens[at].kind == kind && tokens[at].text == text;
}

bool symbol_is(std::span<const JqToken> tokens, std::size_t at, std::string_view text) {
  return token_is(tokens, at, TokenKind::symbol, text);
}

bool starts_definition(std::span<const JqToken> tokens, std::size_t at) {
  return token_is(tokens, at, TokenKind::word, "def") && at + 1 < tokens.size() &&
         tokens[at + 1].kind == TokenKind::word;
}

bool may_be_key(std::span<const JqToken> tokens, std::size_t at) {
  return symbol_is(tokens, at + 1, ":") || symbol_is(tokens, at - 1, "{") ||
         (symbol_is(tokens, at - 1, ",") && (symbol_is(tokens, at + 1, ",") || symbol_is(tokens, at + 1, "}")));
}

// Catches the plain uses, for a message at load time. The rest fail when they run: see helper_source().
Result<void> refuse_closed_names(std::span<const JqToken> tokens, std::set<std::string_view> declared) {
  bool in_heading = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const JqToken& token = tokens[i];
    in_heading = starts_definition(tokens, i) || (in_heading && !symbol_is(tokens, i, ":"));
    if (token.kind != TokenKind::word && token.kind != TokenKind::variable) continue;
    if (in_heading) declared.insert(token.text);
    if (token.text.starts_with("__") && !(token.kind == TokenKind::word && symbol_is(tokens, i + 1, ":"))) {
      return fail("{} is reserved, like every name that starts with two underscores; rename it", token.text);
    }
    const bool closed =
        token.kind == TokenKind::variable
            ? token.text == "ENV"
            : contains(closed_builtins, token.text) && !declared.contains(token.text) && !may_be_key(tokens, i);
    if (closed) {
      return fail("{} is not available: rules cannot read the environment, files, input or the clock, print or halt",
                  token.text);
    }
  }
  return {};
}

bool is_libjq_1_6() {
  return embedded::corrected_builtins()[0].path.ends_with("for_1.6.jq");
}

// `text` has been lexed before.
JqText describe_text(std::string text) {
  JqText described{std::move(text)};
  const std::vector<JqToken> tokens = lex_jq(described.text).value();
  for (const JqToken& token : tokens) {
    if (token.kind == TokenKind::word) described.words.emplace(token.text);
    if (token.kind != TokenKind::variable) continue;
    const auto* name = std::ranges::find(rule_variable_names, token.text);
    if (name != rule_variable_names.end()) described.variables.set(name - rule_variable_names.begin());
  }
  return described;
}

JqText rewrite_and_describe(std::string text) {
  const std::optional<std::string> rewritten = with_one_meaning(text, is_libjq_1_6());
  JqText described = describe_text(rewritten.value_or(std::move(text)));
  described.is_ambiguous = !rewritten;
  return described;
}

// How many tokens the definition at the front takes, or 0 if it never ends. By tokens, since parse_jq() does not read
// all that libjq does.
std::size_t definition_size(std::span<const JqToken> tokens) {
  int unfinished = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].depth > 0) continue;
    if (starts_definition(tokens, i)) ++unfinished;
    if (symbol_is(tokens, i, ";") && --unfinished == 0) return i + 1;
  }
  return 0;
}

const JqDefinitions& all_helpers() {
  static const JqDefinitions helpers = JqDefinitions::parse(helper_source()).value();
  return helpers;
}

void write_dispatch(std::span<const JqText* const> rules, std::size_t first, std::string& out) {
  if (rules.size() == 1) {
    out += fmt::format("(def __rule: ({}\n); __rule)", rules[0]->text);
    return;
  }
  const std::size_t half = rules.size() / 2;
  out += fmt::format("if $__number < {} then ", first + half);
  write_dispatch(rules.first(half), first, out);
  out += " else ";
  write_dispatch(rules.subspan(half), first + half, out);
  out += " end";
}

}  // namespace

Result<JqDefinitions> JqDefinitions::parse(std::string_view source) {
  const LexedJq lexed = TRY(lex_without_comments(source));
  TRY(refuse_closed_names(lexed.tokens, {}));
  return split(lexed.text, lexed.tokens, rewrite_and_describe);
}

const JqDefinitions& JqDefinitions::corrected_builtins() {
  static const JqDefinitions corrected = [] {
    const LexedJq lexed = lex_without_comments(embedded::corrected_builtins()[0].text).value();
    return split(lexed.text, lexed.tokens, describe_text).value();
  }();
  return corrected;
}

Result<JqDefinitions> JqDefinitions::split(std::string_view text, std::span<const JqToken> tokens,
                                           JqText (*describe)(std::string text)) {
  JqDefinitions parsed;
  for (std::span<const JqToken> rest = tokens; !rest.empty();) {
    const std::size_t size = starts_definition(rest, 0) ? definition_size(rest) : 0;
    if (size == 0) return fail("only `def name: ...;` may stand here, each ended by a semicolon");
    const std::string own(text.substr(rest[0].offset, rest[size - 1].offset + 1 - rest[0].offset));
    parsed.definitions_.emplace_back(rest[1].text, describe(own + '\n'));
    rest = rest.subspan(size);
  }
  return parsed;
}

// A definition sees only those before it, so one pass from the last finds all that are reached.
void JqDefinitions::prepend_to(JqText& code) const {
  for (auto at = definitions_.rbegin(); at != definitions_.rend(); ++at) {
    const auto& [name, definition] = *at;
    if (!code.words.contains(name)) continue;
    code.text.insert(0, definition.text);
    code.words.insert(definition.words.begin(), definition.words.end());
    code.variables |= definition.variables;
    code.is_ambiguous |= definition.is_ambiguous;
  }
}

std::set<std::string_view> JqDefinitions::names() const {
  std::set<std::string_view> defined;
  for (const auto& definition : definitions_) defined.insert(definition.first);
  return defined;
}

Result<JqText> prepare_rule(std::string_view source, const JqDefinitions& definitions) {
  const LexedJq lexed = TRY(lex_without_comments(source));
  if (lexed.tokens.empty()) return fail("it is empty");
  TRY(refuse_closed_names(lexed.tokens, definitions.names()));
  JqText rule = rewrite_and_describe(lexed.text);
  definitions.prepend_to(rule);

  JqText helpers{"", rule.words};
  all_helpers().prepend_to(helpers);
  rule.variables |= helpers.variables;
  return rule;
}

// The helpers, after a definition that shadows each closed builtin.
std::string helper_source() {
  std::string source;
  for (const std::string_view name : closed_builtins) {
    source += fmt::format("def {0}: error(\"{0} is not available\"); def {0}(f): {0};\n", name);
  }
  for (const EmbeddedFile& file : embedded::jq_helpers()) source.append(file.text) += '\n';
  return source;
}

bool names_pod_helper(const JqText& code) {
  return code.words.contains("podspec") || code.words.contains("containers") || code.words.contains("images");
}

std::string bundle_rules(std::span<const JqText* const> rules) {
  JqText program{".[1] | "};
  for (const JqText* rule : rules) {
    program.words.insert(rule->words.begin(), rule->words.end());
    program.variables |= rule->variables;
  }
  const bool shares_pod = names_pod_helper(program);
  const JqText pod{"__pod"};
  std::vector<const JqText*> numbered(rules.begin(), rules.end());
  if (shares_pod) numbered.push_back(&pod);
  write_dispatch(numbered, 0, program.text);
  // The helpers need the corrections for 1.6. Those for later versions would only slow them down.
  const JqDefinitions& corrected = JqDefinitions::corrected_builtins();
  if (!is_libjq_1_6()) corrected.prepend_to(program);
  if (shares_pod) {
    static const JqText sharing = describe_text(lex_without_comments(embedded::shared_pod()[0].text).value().text);
    program.text.insert(0, sharing.text);
    program.words.insert(sharing.words.begin(), sharing.words.end());
  }
  all_helpers().prepend_to(program);
  if (is_libjq_1_6()) corrected.prepend_to(program);

  std::string bindings = ".[0] as $__number | ";
  for (std::size_t i = 0; i < rule_variable_names.size(); ++i) {
    if (program.variables[i]) bindings += fmt::format(".[{}] as ${} | ", i + 2, rule_variable_names[i]);
  }
  if (shares_pod) bindings += fmt::format(".[{}] as $__pod | ", shared_pod_slot);
  return bindings + program.text;
}

}  // namespace projectgate
