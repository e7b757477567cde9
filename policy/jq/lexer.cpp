#include "policy/jq/lexer.h"

#include <string>

#include "base/ranges.h"

namespace projectgate {
namespace {

bool is_jq_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool starts_jq_name(char letter) {
  return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

class JqLexer {
 public:
  explicit JqLexer(std::string_view source) : source_(source) {}

  Result<std::vector<JqToken>> run() {
    if (has_text(source_, '\0')) return fail("it holds a NUL character; write \\u0000");
    while (at_ < source_.size()) TRY(closers_.ends_with('"') ? string_piece() : code_token());
    if (!closers_.empty()) return fail("a closing {} is missing", closers_.back());
    return std::move(tokens_);
  }

 private:
  using Kind = JqToken::Kind;

  char peek(std::size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }

  void emit(Kind kind, std::size_t size, std::size_t prefix = 0) {
    tokens_.push_back({kind, source_.substr(at_ + prefix, size - prefix), at_, closers_.size()});
    at_ += size;
  }

  void emit_name(Kind kind, std::size_t prefix) {
    std::size_t size = prefix;
    while (starts_jq_name(peek(size)) || is_jq_digit(peek(size))) ++size;
    emit(kind, size, prefix);
  }

  std::size_t number_size() const {
    std::size_t size = 0;
    while (is_jq_digit(peek(size)) || peek(size) == '.') ++size;
    if (peek(size) != 'e' && peek(size) != 'E') return size;
    std::size_t end = size + (peek(size + 1) == '+' || peek(size + 1) == '-' ? 2 : 1);
    if (!is_jq_digit(peek(end))) return size;
    while (is_jq_digit(peek(end))) ++end;
    return end;
  }

  std::size_t symbol_size() const {
    for (const std::string_view symbol :
         {"?//", "//=", "==", "!=", "<=", ">=", "|=", "+=", "-=", "*=", "/=", "%=", "//", ".."}) {
      if (source_.substr(at_).starts_with(symbol)) return symbol.size();
    }
    return 1;
  }

  Result<void> string_piece() {
    if (peek() == '"') {
      closers_.pop_back();
      emit(Kind::string_end, 1);
    } else if (peek() == '\\' && peek(1) == '(') {
      closers_ += ')';
      emit(Kind::symbol, 2);
    } else {
      std::size_t size = 0;
      while (peek(size) != '\0' && peek(size) != '"' && !(peek(size) == '\\' && peek(size + 1) == '(')) {
        size += peek(size) == '\\' ? 2 : 1;
      }
      emit(Kind::string_text, size);
    }
    return {};
  }

  Result<void> symbol() {
    constexpr std::string_view opening = "([{\"";
    constexpr std::string_view closing = ")]}\"";
    const char letter = peek();
    if (const std::size_t pair = opening.find(letter); pair != std::string_view::npos) {
      closers_ += closing[pair];
    } else if (has_text(closing, letter)) {
      if (!closers_.ends_with(letter)) return fail("the {} at character {} closes nothing", letter, at_ + 1);
      closers_.pop_back();
    } else if (letter == '\'' || (letter & 0x80) != 0) {
      return fail("unexpected character at {}; jq's strings take straight double quotes", at_ + 1);
    }
    emit(letter == '"' ? Kind::string_start : Kind::symbol, symbol_size());
    return {};
  }

  Result<void> code_token() {
    const char letter = peek();
    if (letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r') {
      ++at_;
    } else if (letter == '#') {
      at_ = std::min(source_.find('\n', at_), source_.size());
    } else if (letter == '$') {
      if (!starts_jq_name(peek(1))) return fail("the $ at character {} must be followed by a name", at_ + 1);
      emit_name(Kind::variable, 1);
    } else if (letter == '.' && starts_jq_name(peek(1))) {
      emit_name(Kind::field, 1);
    } else if (letter == '@') {
      emit_name(Kind::format, 1);
    } else if (starts_jq_name(letter)) {
      emit_name(Kind::word, 0);
    } else if (is_jq_digit(letter) || (letter == '.' && is_jq_digit(peek(1)))) {
      emit(Kind::number, number_size());
    } else {
      return symbol();
    }
    return {};
  }

  std::string_view source_;
  std::size_t at_ = 0;
  std::string closers_;  // what each open bracket or quote waits for
  std::vector<JqToken> tokens_;
};

}  // namespace

Result<std::vector<JqToken>> lex_jq(std::string_view source) {
  return JqLexer(source).run();
}

}  // namespace projectgate
