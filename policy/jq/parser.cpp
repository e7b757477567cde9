#include <algorithm>
#include <array>
#include <utility>

#include "base/json/json_view.h"
#include "base/limits.h"
#include "policy/jq/lexer.h"
#include "policy/jq/syntax.h"

namespace projectgate {
namespace {

struct Infix {
  std::string_view text;
  int precedence;
};
constexpr int comma_precedence = 1;
constexpr int product_precedence = 8;
constexpr auto infixes = std::to_array<Infix>({{",", comma_precedence},
                                               {"//", 2},
                                               {"=", 3},
                                               {"|=", 3},
                                               {"+=", 3},
                                               {"-=", 3},
                                               {"*=", 3},
                                               {"/=", 3},
                                               {"%=", 3},
                                               {"//=", 3},
                                               {"or", 4},
                                               {"and", 5},
                                               {"==", 6},
                                               {"!=", 6},
                                               {"<", 6},
                                               {"<=", 6},
                                               {">", 6},
                                               {">=", 6},
                                               {"+", 7},
                                               {"-", 7},
                                               {"*", product_precedence},
                                               {"/", product_precedence},
                                               {"%", product_precedence}});

// Recursive descent. Giving up skips to the end of the tokens, so every loop and every level returns by itself.
class JqParser {
 public:
  explicit JqParser(std::vector<JqToken> tokens) : tokens_(std::move(tokens)) {}

  std::optional<JqNode> parse() {
    JqNode root = pipeline();
    if (failed_ || !at_end()) return std::nullopt;
    return root;
  }

 private:
  using Kind = JqNode::Kind;
  using Token = JqToken::Kind;

  bool at_end() const { return next_ >= tokens_.size(); }
  bool at(Token kind) const { return !at_end() && tokens_[next_].kind == kind; }
  bool at(std::string_view text) const { return (at(Token::symbol) || at(Token::word)) && tokens_[next_].text == text; }
  bool accept(std::string_view text) {
    const bool found = at(text);
    if (found) ++next_;
    return found;
  }
  void expect(std::string_view text) {
    if (!accept(text)) give_up();
  }
  std::string take(Token kind) {
    if (at(kind)) return std::string(tokens_[next_++].text);
    give_up();
    return {};
  }
  JqNode give_up() {
    failed_ = true;
    next_ = tokens_.size();
    return {};
  }

  void adopt(JqNode& parent, JqNode child) {
    parent.height = std::max(parent.height, child.height + 1);
    parent.children.push_back(std::move(child));
    if (parent.height > limits::nesting) give_up();
  }
  template <typename... Children>
  JqNode make(Kind kind, std::string_view text, Children&&... children) {
    JqNode node{kind, std::string(text)};
    (adopt(node, std::forward<Children>(children)), ...);
    return node;
  }
  JqNode nested(JqNode (JqParser::*rule)()) {
    ++depth_;
    JqNode node = depth_ > limits::nesting ? give_up() : (this->*rule)();
    --depth_;
    return node;
  }

  JqNode pipeline() { return piped(comma_precedence); }
  JqNode piped(int precedence) {
    JqNode node = operation(precedence);
    while (accept("|")) node = make(Kind::pipe, "", std::move(node), operation(precedence));
    return node;
  }

  JqNode operation(int precedence) {
    JqNode left = nested(&JqParser::operand);
    while (true) {
      const auto* infix = std::find_if(infixes.begin(), infixes.end(), [&](const Infix& i) { return at(i.text); });
      if (infix == infixes.end() || infix->precedence < precedence) return left;
      ++next_;
      left = make(Kind::binary, infix->text, std::move(left), operation(infix->precedence + 1));
    }
  }

  JqNode operand() {
    if (accept("def")) return definition();
    if (accept("-")) return make(Kind::binary, "-", make(Kind::number, "0"), operation(product_precedence));
    if (accept("label")) {
      take(Token::variable);
      expect("|");
      return make(Kind::call, "label", pipeline());
    }
    JqNode node = suffixed_term();
    if (!accept("as")) return node;
    JqNode binding = make(Kind::binding, "", std::move(node));
    pattern(binding);
    expect("|");
    adopt(binding, pipeline());
    return binding;
  }

  JqNode definition() {
    JqNode node = make(Kind::definition, take(Token::word));
    if (accept("(")) {
      do {
        node.names.push_back(at(Token::variable) ? "$" + take(Token::variable) : take(Token::word));
      } while (accept(";"));
      expect(")");
    }
    expect(":");
    adopt(node, pipeline());
    expect(";");
    adopt(node, at_end() ? JqNode{} : pipeline());
    return node;
  }

  // Only the names that a pattern binds matter here. The lexer has seen to it that brackets pair up.
  void pattern(JqNode& owner) {
    int open = 0;
    do {
      if (at("[") || at("{")) ++open;
      if (at("]") || at("}")) --open;
      if (at(Token::variable)) owner.names.push_back("$" + std::string(tokens_[next_].text));
      owner.destructures |= open > 0;
      ++next_;
    } while (open > 0 && !at_end());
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
    JqNode key = at(":") ? JqNode{} : pipeline();
    const bool is_slice = accept(":");
    if (is_slice && !at("]")) pipeline();
    expect("]");
    return is_slice ? make(Kind::slice, "", std::move(target)) : indexed(std::move(target), std::move(key));
  }

  JqNode term() {
    if (at(Token::field)) return {};
    if (at(Token::number)) return make(Kind::number, take(Token::number));
    if (at(Token::variable)) return make(Kind::variable, "$" + take(Token::variable));
    if (at(Token::string_start)) return string();
    if (at(Token::format)) return format();
    if (accept("..")) return make(Kind::call, "recurse");
    if (accept(".")) return at(Token::string_start) ? indexed({}, string()) : JqNode{};
    if (accept("(")) return closed_by(")");
    if (accept("[")) return accept("]") ? make(Kind::array, "") : make(Kind::array, "", closed_by("]"));
    if (accept("{")) return object();
    if (accept("if")) return conditional();
    if (accept("try")) return attempt();
    if (at("reduce") || at("foreach")) return fold();
    if (accept("break")) return make(Kind::call, "break", make(Kind::variable, take(Token::variable)));
    JqNode call = make(Kind::call, take(Token::word));
    if (accept("(")) arguments(call);
    return call;
  }

  JqNode closed_by(std::string_view bracket) {
    JqNode node = pipeline();
    expect(bracket);
    return node;
  }

  void arguments(JqNode& owner) {
    do adopt(owner, pipeline());
    while (accept(";"));
    expect(")");
  }

  JqNode format() {
    take(Token::format);
    return at(Token::string_start) ? make(Kind::interpolation, "", string()) : make(Kind::call, "tostring");
  }

  JqNode string() {
    take(Token::string_start);
    JqNode node = make(Kind::interpolation, "");
    std::string text;
    while (!at_end() && !at(Token::string_end)) {
      if (accept("\\(")) {
        adopt(node, closed_by(")"));
      } else {
        text += take(Token::string_text);
      }
    }
    take(Token::string_end);
    if (!node.children.empty()) return node;
    if (text.find('\\') == std::string::npos) return make(Kind::string, text);
    const auto unescaped = JsonView::parse('"' + text + '"');
    return unescaped ? make(Kind::string, unescaped->text()) : node;
  }

  JqNode object() {
    JqNode node = make(Kind::object, "");
    while (!at_end() && !at("}")) {
      JqNode key = at(Token::word) ? make(Kind::string, take(Token::word)) : nested(&JqParser::term);
      if (accept(":")) {
        adopt(node, std::move(key));
        adopt(node, piped(comma_precedence + 1));
      } else {
        adopt(node, key.kind == Kind::variable ? std::move(key) : indexed({}, std::move(key)));
      }
      if (!at("}")) expect(",");
    }
    expect("}");
    return node;
  }

  JqNode conditional() {
    JqNode node = make(Kind::conditional, "", closed_by("then"));
    adopt(node, pipeline());
    if (accept("elif")) {
      adopt(node, nested(&JqParser::conditional));
    } else {
      adopt(node, accept("else") ? pipeline() : JqNode{});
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
    pattern(node);
    expect("(");
    arguments(node);
    return node;
  }

  std::vector<JqToken> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<JqNode> parse_jq(std::string_view source) {
  if (source.size() > limits::rule_text) return std::nullopt;
  auto tokens = lex_jq(source);
  if (!tokens) return std::nullopt;
  std::erase_if(*tokens, [](const JqToken& token) { return token.kind == JqToken::Kind::comment; });
  return JqParser(std::move(*tokens)).parse();
}

}  // namespace projectgate
