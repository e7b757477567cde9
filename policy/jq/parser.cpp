#include <algorithm>
#include <map>
#include <utility>

#include "base/json/json_view.h"
#include "base/limits.h"
#include "policy/jq/lexer.h"
#include "policy/jq/syntax.h"

namespace projectgate {
namespace {

// Recursive descent.
class JqParser {
 public:
  explicit JqParser(std::vector<JqToken> tokens) : tokens_(std::move(tokens)) {}

  std::optional<JqNode> parse() {
    try {
      JqNode root = expression();
      return at_end() ? std::optional(std::move(root)) : std::nullopt;
    } catch (const Unreadable&) {
      return std::nullopt;
    }
  }

 private:
  using Kind = JqNode::Kind;
  using Token = JqToken::Kind;
  using enum JqOperator;
  struct Unreadable {};

  bool at_end() const { return next_ >= tokens_.size(); }
  bool at(Token kind) const { return !at_end() && tokens_[next_].kind == kind; }
  std::string_view word_or_symbol() const { return at(Token::symbol) || at(Token::word) ? tokens_[next_].text : ""; }
  bool at(std::string_view text) const { return word_or_symbol() == text; }
  bool accept(std::string_view text) {
    const bool found = at(text);
    if (found) ++next_;
    return found;
  }
  void expect(std::string_view text) {
    if (!accept(text)) throw Unreadable{};
  }
  std::string take(Token kind) {
    if (!at(kind)) throw Unreadable{};
    return (kind == Token::variable ? "$" : "") + std::string(tokens_[next_++].text);
  }

  static void adopt(JqNode& parent, JqNode child) {
    parent.height = std::max(parent.height, child.height + 1);
    parent.children.push_back(std::move(child));
    if (parent.height > limits::nesting) throw Unreadable{};
  }
  template <typename... Children>
  JqNode make(Kind kind, std::string_view text, Children&&... children) {
    JqNode node{kind, std::string(text)};
    (adopt(node, std::forward<Children>(children)), ...);
    return node;
  }
  JqNode nested(auto rule, auto... arguments) {
    if (++depth_ > limits::nesting) throw Unreadable{};
    JqNode node = (this->*rule)(arguments...);
    --depth_;
    return node;
  }

  // Takes the operators that bind more tightly than `outer`. A run of one operator is one node, however long.
  // libjq groups `|` and `//` from the right, which means the same.
  JqNode expression(JqOperator outer = none) {
    JqNode left = nested(&JqParser::operand, outer);
    while (jq_operator(word_or_symbol()) > outer) {
      const std::string_view op = tokens_[next_++].text;
      const Kind kind = op == "|" ? Kind::pipe : Kind::operation;
      if (left.kind != kind || left.text != op) left = make(kind, op, std::move(left));
      adopt(left, expression(jq_operator(op)));
    }
    return left;
  }

  JqNode expression_until(std::string_view closer) {
    JqNode node = expression();
    expect(closer);
    return node;
  }

  JqNode operand(JqOperator outer) {
    if (at("def")) return definitions();
    if (accept("label")) {
      const std::string name = take(Token::variable);
      expect("|");
      return make(Kind::label, name, expression());
    }
    // In `1 + 2 as $x | ...`, jq 1.6 binds the 2, and jq 1.8 the sum.
    const bool follows_operator = outer > comma || at("try");
    JqNode source = suffixed_term();
    if (!accept("as")) return source;
    JqNode node = make(Kind::binding, "", std::move(source), pattern());
    node.depends_on_version = follows_operator;
    expect("|");
    adopt(node, expression());
    return node;
  }

  JqNode definitions() {
    JqNode node = make(Kind::definitions, "");
    while (accept("def")) {
      JqNode definition = make(Kind::definition, take(Token::word));
      if (accept("(")) {
        do definition.parameters.push_back(take(at(Token::word) ? Token::word : Token::variable));
        while (accept(";"));
        expect(")");
      }
      expect(":");
      adopt(definition, expression_until(";"));
      adopt(node, std::move(definition));
    }
    adopt(node, at_end() ? JqNode{} : expression());
    return node;
  }

  JqNode pattern() {
    if (at(Token::variable)) return make(Kind::pattern, take(Token::variable));
    JqNode node = make(Kind::pattern, "");
    const bool is_array = accept("[");
    if (!is_array) expect("{");
    do {
      if (is_array) {
        adopt(node, indexed({}, make(Kind::number, std::to_string(node.children.size() / 2))));
      } else if (at(Token::variable)) {
        // `{$name: P}` is `{name: $name, name: P}`.
        const std::string variable = take(Token::variable);
        const JqNode part = make(Kind::field, variable.substr(1), JqNode{});
        adopt(node, part);
        adopt(node, make(Kind::pattern, variable));
        if (!accept(":")) continue;
        adopt(node, part);
      } else {
        adopt(node, indexed({}, object_key()));
        expect(":");
      }
      adopt(node, nested(&JqParser::pattern));
    } while (accept(","));
    expect(is_array ? "]" : "}");
    return node;
  }

  JqNode suffixed_term() {
    JqNode node = nested(&JqParser::term);
    while (true) {
      if (at(Token::field)) {
        node = make(Kind::field, take(Token::field), std::move(node));
      } else if (accept(".") || at("[")) {
        node = accept("[") ? subscript(std::move(node)) : indexed(std::move(node), string());
      } else if (accept("?")) {
        node = make(Kind::attempt, "", std::move(node));
      } else {
        return node;
      }
    }
  }

  JqNode indexed(JqNode target, JqNode key) {
    if (key.kind == Kind::string) return make(Kind::field, key.text, std::move(target));
    return make(Kind::index, "", std::move(target), std::move(key));
  }

  JqNode subscript(JqNode target) {
    if (accept("]")) return make(Kind::iterate, "", std::move(target));
    JqNode from = at(":") ? make(Kind::literal, "null") : expression();
    if (accept("]")) return indexed(std::move(target), std::move(from));
    expect(":");
    JqNode to = accept("]") ? make(Kind::literal, "null") : expression_until("]");
    return make(Kind::slice, "", std::move(target), std::move(from), std::move(to));
  }

  JqNode term() {
    if (at(Token::field)) return {};
    if (at(Token::number)) return make(Kind::number, take(Token::number));
    if (at(Token::variable)) return make(Kind::variable, take(Token::variable));
    if (at(Token::string_start) || at(Token::format)) return string();
    if (accept("..")) return make(Kind::call, "recurse");
    if (accept(".")) return at(Token::string_start) ? indexed({}, string()) : JqNode{};
    if (accept("(")) return expression_until(")");
    if (accept("[")) return accept("]") ? make(Kind::array, "") : make(Kind::array, "", expression_until("]"));
    if (accept("{")) return object();
    if (accept("-")) return negation();
    if (accept("if")) return conditional();
    if (accept("try")) return attempt();
    if (at("reduce") || at("foreach")) return fold();
    if (accept("break")) return make(Kind::break_out, take(Token::variable));
    JqNode call = make(Kind::call, take(Token::word));
    if (at("(")) return with_arguments(std::move(call));
    if (call.text == "true" || call.text == "false" || call.text == "null") call.kind = Kind::literal;
    return call;
  }

  JqNode with_arguments(JqNode node) {
    expect("(");
    do adopt(node, expression());
    while (accept(";"));
    expect(")");
    return node;
  }

  JqNode string() {
    JqNode node = make(Kind::interpolation, at(Token::format) ? take(Token::format) : "");
    if (!node.text.empty() && !at(Token::string_start)) return make(Kind::interpolation, node.text, JqNode{});
    take(Token::string_start);
    bool is_plain = node.text.empty();
    while (!at(Token::string_end)) {
      is_plain = is_plain && at(Token::string_text);
      adopt(node, accept("\\(") ? expression_until(")") : unescaped(take(Token::string_text)));
    }
    take(Token::string_end);
    if (!is_plain) return node;
    return node.children.empty() ? make(Kind::string, "") : std::move(node.children[0]);
  }

  // libjq repairs what is not Unicode, so such text is some string that is not known here.
  JqNode unescaped(const std::string& text) {
    if (std::ranges::none_of(text, [](char c) { return c == '\\' || (c & 0x80) != 0; }))
      return make(Kind::string, text);
    const auto parsed = JsonView::parse('"' + text + '"');
    return parsed ? make(Kind::string, parsed->text()) : make(Kind::interpolation, "");
  }

  JqNode object_key() { return at(Token::word) ? make(Kind::string, take(Token::word)) : nested(&JqParser::term); }

  JqNode object() {
    JqNode node = make(Kind::object, "");
    while (!accept("}")) {
      JqNode key = object_key();
      if (accept(":")) {
        adopt(node, std::move(key));
        JqNode value = expression(comma);
        while (accept("|")) value = make(Kind::pipe, "|", std::move(value), expression(comma));
        adopt(node, std::move(value));
      } else {
        adopt(node, key.kind == Kind::variable ? std::move(key) : indexed({}, std::move(key)));
      }
      if (!at("}")) expect(",");
    }
    return node;
  }

  // In `-1 * 2`, jq 1.6 negates the product, and jq 1.8 the 1.
  JqNode negation() {
    JqNode node = make(Kind::operation, "-", make(Kind::number, "0"), expression(sum));
    const JqNode& negated = node.children[1];
    node.depends_on_version = negated.kind == Kind::operation && jq_operator(negated.text) == product;
    return node;
  }

  JqNode conditional() {
    JqNode node = make(Kind::conditional, "", expression_until("then"));
    adopt(node, expression());
    if (accept("elif")) {
      adopt(node, nested(&JqParser::conditional));
    } else {
      adopt(node, accept("else") ? expression() : JqNode{});
      expect("end");
    }
    return node;
  }

  JqNode attempt() {
    JqNode node = make(Kind::attempt, "", suffixed_term());
    if (accept("catch")) adopt(node, suffixed_term());
    return node;
  }

  JqNode fold() {
    JqNode node = make(Kind::fold, take(Token::word));
    adopt(node, suffixed_term());
    expect("as");
    adopt(node, pattern());
    return with_arguments(std::move(node));
  }

  std::vector<JqToken> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

JqOperator jq_operator(std::string_view text) {
  using enum JqOperator;
  static const std::map<std::string_view, JqOperator> operators = {
      {"|", pipe},         {",", comma},       {"//", alternative}, {"=", assignment},  {"|=", assignment},
      {"+=", assignment},  {"-=", assignment}, {"*=", assignment},  {"/=", assignment}, {"%=", assignment},
      {"//=", assignment}, {"or", logic_or},   {"and", logic_and},  {"==", comparison}, {"!=", comparison},
      {"<", comparison},   {"<=", comparison}, {">", comparison},   {">=", comparison}, {"+", sum},
      {"-", sum},          {"*", product},     {"/", product},      {"%", product}};
  const auto found = operators.find(text);
  return found == operators.end() ? none : found->second;
}

std::optional<JqNode> parse_jq(std::string_view source) {
  if (source.size() > limits::rule_text) return std::nullopt;
  auto tokens = lex_jq(source);
  return tokens ? JqParser(std::move(*tokens)).parse() : std::nullopt;
}

}  // namespace projectgate
