#pragma once

#include <fmt/core.h>

#include <random>
#include <string>
#include <string_view>
#include <vector>

// Random jq rules, and workloads for them to read. One seed gives the same ones with every compiler.
namespace projectgate::jq_rule_generator {

// clang-format off
// The grammar. In a form, `%` and a letter stand for a part:
//   E expression   T term   P path   K key   N number   C test   D pattern   V a new variable
//   U the newest variable   F a function and a call of it
// The variables of a pattern are in scope from `%+` on. A form that stands several times is picked more often.
using Forms = std::vector<std::string_view>;

inline const Forms leaves = {
    ".", ".a", ".b", ".c", ".a.b?", ".[]?", ".b[0]?", "$oldObject.spec", "$oldObject.spec.a"};
inline const Forms rare_leaves = {
    "null", "true", "1", R"("a")", "[]", "{}", "not", "type", "values", "objects", "arrays", "strings"};
inline const Forms paths = {
    ".a", ".b", ".c", ".a?", ".[]?", ".[0]?", R"(."b")", R"(.["\u0061"])", R"(.["é"])", "%P.a?", "%P.b", "%P[]?",
    "%P[%K]?", "%P[%N]?", "(%P | %P)", "(%P, %P)", "(%P // %P)", "(%P | select(%C))", "%T"};
inline const Forms keys = {
    R"("a")", R"("b")", R"("c")", R"(("a", "c"))", "$project", R"((%T | strings // "b"))",
    R"((if %C then "a" else "b" end))", R"x("\(%T | strings)")x"};
inline const Forms numbers = {
    "0", "1", "-1", "(%T | length)", "(%T | numbers // 1)", "(if %C then 0 else 1 end)"};
inline const Forms tests = {
    "%T", "%T == null", R"("a" != %T)", "%T == %T", "%T < %T", "%T >= 1", "%C and %C", "%C or %C", "(%T | not)",
    R"((%T | type == "object"))", "(%T | has(%K)?)", "(%T | has(%N)?)", "all(%E; %C)", "any(%E; %C)",
    "(%T | all(%C)?)", "(%T | any(%C)?)", "isempty(%E)", "changed(%P)", "(%T | IN(%E))", "(%T | contains(%E)?)",
    "%T == []", "[%E] != []"};
inline const Forms patterns = {
    "%V", "%V", "%V", "[%D]", "[%D, %D]", "{a: %D}", "{b: %D, c: %D}", R"({"c": %D})", "{(%K): %D}",
    "{a: %D, (%K): %D}", R"x({"\(%K)": %D})x", "{%V}", "{%V: %D}"};
inline const Forms terms = {
    "%P", "%P", "%P", "(%E)", "(%E)", "(%E)", "(%C)", "(%E).a?", "(%E).b", "(%E)[]?", "(%E)[%K]?", "(%E)[%N]?",
    "(%E)[%E]?", "(%T | .[]? | arrays | [.[]][.])", "(%E | arrays)[%N:%N]", "[0, 1, 2][%N:]", R"("abc"[:%N])", "[%E]",
    "{k: %T}", "{(%K): %T | %T, b}", R"({"a", c: -%N})", R"x({"\(%K)"})x", R"x("x\(%E)y\(%T)")x", R"x(@json "\(%E)")x",
    "(%T | @text)", "(%T | @base64)", "select(%C)", "first(%E)", "(%T | map(%E)?)", "(%T | ..)", "(%T | length)",
    "(%T | keys?)", "(%T | tojson)", "(%T | to_entries?)", "(%T | add?)", "(%T | sort_by(%E)?)", "(%T | limit(2; %E))",
    "(%T | getpath([%K])?)", "(%T | del(%P))", "[path(%P)]", "(%T | with_entries(%E)?)", "(%T | [paths])", "error(%E)",
    "empty"};
inline const Forms expressions = {
    "%T", "%C", "%E | %E", "%T | %T", "%T | %E", "%E, %E", "%T // %E", "%T // %T == %T", "%T + %T", "%N - %N * %N",
    "-%N * %N", "%T, %T | %T", "if %C then %E else %E end", "if %C then %E elif %C then %E else %E end", "try %T",
    "try %T catch %T", "try error(%T) catch %T", "try %T catch 0", "try %T catch -%N * %N", "(%E)?", "%T as %D %+| %E",
    "%T as %D %+| %U", "%T as {(%K): %V} %+| %U", "%F", "%F", "%F", "%F", "%F", "try path(%T.a) catch .",
    "%T as %V %+| [%T, %E]", "%T // %T as %V %+| %E", "%K as %V %+| %E",
    "(%T as [$x] ?// $x | [$x, %T])", "(%T as $oldObject | %E)", "reduce %T as %D (%E; %+%E)",
    "reduce %T as %D ([]; %+. + [%E])", "foreach %T as %D (%E; %+%E)", "foreach %T as %D (%T; %+%T; %E)",
    "(label $out | %E, break $out)", "%T | (%P = %T)", "%T | (%P |= %T)", "%T | (%P += %T)", "%T | (%P //= %T)"};
// Where in a workload the form `{}` runs.
inline const Forms on_workloads = {
    ".spec | {}", ".spec | {}", ".spec | {}", ".spec | {}", ".spec.a | {}", ".spec[] | {}", "podspec | {}",
    "containers | {}", "podtemplate.spec | {}", "all(containers; {})", "any(images; %C), (.spec | {})",
    R"([images | image.tag, glob("a/*")], (.spec | {}))", "quantity_sum(containers.memory), (.spec | {})"};
// clang-format on

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  // Small rules show a fault in one form most plainly, and large ones a fault in how forms combine.
  std::string rule() {
    const std::string_view core = pick(below(4) == 0 ? tests : below(2) == 0 ? terms : expressions);
    const std::string_view frame = pick(on_workloads);
    return expand(fmt::format(fmt::runtime(frame), core), below(2) == 0 ? 0 : below(4), {});
  }

  std::string workload() {
    const auto container = [&] { return object(2, R"("image": "a/b:1", "memory": "1Ki", )"); };
    std::string containers = container();
    containers += ", " + container();
    const std::string pod = object(2, fmt::format(R"("containers": [{}], )", containers));
    return fmt::format(
        R"({{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {{"name": "web"}}, "spec": {}}})",
        object(3, fmt::format(R"("template": {{"spec": {}}}, )", pod)));
  }

 private:
  // The forms that use the names in scope. No function is in its own, so that every rule ends.
  using Scope = std::vector<std::string>;

  std::size_t below(std::size_t bound) { return random_() % bound; }
  std::string_view pick(const Forms& forms) { return forms[below(forms.size())]; }

  std::string object(int depth, std::string members = "") {
    for (const char* key : {"a", "b", "c"}) {
      if (below(8) > 0) members += fmt::format(R"("{}": {}, )", key, value(depth));
    }
    return fmt::format(R"({{{}"é": {}}})", members, below(9));
  }

  std::string value(int depth) {
    const std::size_t shape = depth == 0 ? 9 : below(10);
    if (shape < 6) return object(depth - 1);
    if (shape > 7) return std::string(pick({"null", "false", "0", "1", "2", R"("a")", R"("b")", R"("c")", "[]"}));
    const std::string first = value(depth - 1);
    return fmt::format("[{}, {}]", first, value(depth - 1));
  }

  // Some of these hide a builtin, a helper or a function that libjq calls for an operator.
  std::string definition(std::size_t depth, Scope scope) {
    struct Heading {
      std::string text;
      std::string call;
      Scope parameters = {};
    };
    static const std::vector<Heading> headings = {{"f", "f"},
                                                  {"f", "f"},
                                                  {"g(f)", "g(%E)", {"f"}},
                                                  {"g(f)", "g(%E)", {"f"}},
                                                  {"g($x)", "g(%E)", {"$x", "x"}},
                                                  {"h(f; $y)", "h(%E; %K)", {"f", "$y", "y"}},
                                                  {"h($x; x)", "h(%T; %T)", {"$x", "x"}},
                                                  {"last(f)", "last(%E)", {"f"}},
                                                  {"hosts", "hosts"},
                                                  {"recurse", ".."},
                                                  {"_less(f; g)", "(%T < %T)", {"f"}},
                                                  {"format(f)", "@text"}};
    const Heading& heading = headings[below(headings.size())];
    const std::string name = heading.text.substr(0, heading.text.find('('));
    const bool is_syntax = !heading.call.starts_with(name);
    std::erase_if(scope, [&](const std::string& use) { return use == name || use.starts_with(name + "("); });
    Scope inner = scope;
    inner.insert(inner.end(), heading.parameters.begin(), heading.parameters.end());
    const std::string body = is_syntax ? expand("%T", 0, {"$oldObject.spec.c"}) : expand("%E", depth, inner);
    scope.push_back(heading.call);
    return fmt::format("(def {}: {}; {})", heading.text, body,
                       expand(heading.call + (below(2) > 0 ? " | %E" : ""), depth, scope));
  }

  std::string part(char letter, std::size_t depth, const Scope& scope, Scope& bound) {
    const std::size_t less = depth > 0 ? depth - 1 : 0;
    if (letter == 'U') return scope.back();
    if (letter == 'V' || (letter == 'D' && depth == 0 && below(3) > 0))
      return bound.emplace_back(pick({"$a", "$b", "$x"}));
    if (letter == 'D') return expand(pick(patterns), less, scope, &bound);
    if (letter == 'F' || (letter == 'E' && depth > 0 && below(8) == 0)) return definition(less, scope);
    if (letter == 'N') return expand(pick(numbers), less, scope);
    if (letter == 'K') return expand(pick(keys), less, scope);
    if (letter == 'P') return depth == 0 ? std::string(paths[below(3)]) : expand(pick(paths), less, scope);
    if (!scope.empty() && below(3) == 0) {
      const std::string& use = scope[below(scope.size())];
      if (depth > 0 || use.find('%') == std::string::npos) return "(" + expand(use, less, scope) + ")";
    }
    if (depth == 0) return fmt::format("({})", pick(below(5) > 0 ? leaves : rare_leaves));
    return expand(pick(letter == 'E' ? expressions : letter == 'T' ? terms : tests), less, scope);
  }

  std::string expand(std::string_view form, std::size_t depth, Scope scope, Scope* pattern = nullptr) {
    std::string text;
    Scope bound;
    for (std::size_t i = 0; i < form.size(); ++i) {
      if (form[i] != '%') {
        text += form[i];
      } else if (form[++i] == '+') {
        scope.insert(scope.end(), bound.begin(), bound.end());
      } else {
        text += part(form[i], depth, scope, pattern != nullptr ? *pattern : bound);
      }
    }
    return text;
  }

  std::mt19937 random_;
};

}  // namespace projectgate::jq_rule_generator
