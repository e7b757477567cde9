#include "policy/model/glob.h"

#include <algorithm>
#include <optional>

#include "base/ranges.h"

namespace projectgate {
namespace {

struct Dialect {
  bool destination;
  char separator;
};

std::u32string code_points(std::string_view text) {
  std::u32string points;
  for (const char letter : text) {
    // Appending continuation bytes keeps UTF-8's order, which is all that ranges need.
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte & 0xc0) == 0x80 && !points.empty() && points.back() >= 0x80) {
      points.back() = points.back() << 8 | byte;
    } else {
      points += byte;
    }
  }
  return points;
}

struct LetterClass {
  bool negated = false;
  std::u32string bounds;  // pairs of first and last

  bool contains(char32_t letter) const {
    for (std::size_t i = 0; i < bounds.size(); i += 2) {
      if (bounds[i] <= letter && letter <= bounds[i + 1]) return !negated;
    }
    return negated;
  }
};

// Follows every way through a pattern at once, so no pattern takes more than its length times the text's.
class GlobRun {
 public:
  GlobRun(std::string_view pattern, std::string_view text, Dialect dialect)
      : pattern_(code_points(pattern)), text_(code_points(text)), dialect_(dialect) {}

  // Nothing, if the pattern is malformed.
  std::optional<bool> matches() {
    Reached reached(text_.size() + 1, 0);
    reached[0] = 1;
    if (!sequence(reached, 0)) return std::nullopt;
    return reached.back() != 0;
  }

 private:
  // For each offset in the text, whether the pattern so far can end there.
  using Reached = std::string;

  bool at_end() const { return at_ >= pattern_.size(); }
  bool next_is(char32_t letter) const { return !at_end() && pattern_[at_] == letter; }
  bool take(char32_t letter) { return next_is(letter) && ++at_ > 0; }
  bool is_separator(char32_t letter) const {
    return dialect_.separator != '\0' && letter == static_cast<char32_t>(dialect_.separator);
  }

  template <typename Accepts>
  void one_letter(Reached& reached, Accepts accepts) const {
    for (std::size_t i = text_.size(); i > 0; --i) reached[i] = reached[i - 1] != 0 && accepts(text_[i - 1]);
    reached[0] = 0;
  }

  void any_run(Reached& reached, bool crosses_separator) const {
    for (std::size_t i = 0; i < text_.size(); ++i) {
      if (reached[i] != 0 && (crosses_separator || !is_separator(text_[i]))) reached[i + 1] = 1;
    }
  }

  bool sequence(Reached& reached, int depth) {
    while (!at_end() && !(depth > 0 && (next_is(',') || next_is('}')))) {
      if (take('*')) {
        any_run(reached, dialect_.destination && take('*'));
      } else if (take('?')) {
        one_letter(reached, [&](char32_t letter) { return !is_separator(letter); });
      } else if (take('[')) {
        const std::optional<LetterClass> letters = dialect_.destination ? destination_class() : name_class();
        if (!letters) return false;
        one_letter(reached, [&](char32_t letter) { return letters->contains(letter); });
      } else if (dialect_.destination && take('{')) {
        if (depth >= 32 || !alternatives(reached, depth + 1)) return false;
      } else {
        if (take('\\') && at_end()) return dialect_.destination;
        one_letter(reached, [wanted = pattern_[at_++]](char32_t letter) { return letter == wanted; });
      }
    }
    return true;
  }

  // Argo CD's library lets the pattern's end close a brace.
  bool alternatives(Reached& reached, int depth) {
    const Reached before = reached;
    reached.assign(reached.size(), 0);
    do {
      Reached branch = before;
      if (!sequence(branch, depth)) return false;
      for (std::size_t i = 0; i < reached.size(); ++i) reached[i] = std::max(reached[i], branch[i]);
    } while (take(','));
    return take('}') || at_end();
  }

  std::optional<char32_t> name_class_letter() {
    if (next_is('-') || next_is(']')) return std::nullopt;
    take('\\');
    return at_end() ? std::nullopt : std::optional(pattern_[at_++]);
  }

  std::optional<LetterClass> name_class() {
    LetterClass letters{take('^')};
    do {
      const std::optional<char32_t> first = name_class_letter();
      const std::optional<char32_t> last = first && take('-') ? name_class_letter() : first;
      if (!last) return std::nullopt;
      letters.bounds += {*first, *last};
    } while (!take(']'));
    return letters;
  }

  // One range, or a list of letters; never both.
  std::optional<LetterClass> destination_class() {
    LetterClass letters{take('!')};
    if (at_ + 2 < pattern_.size() && pattern_[at_ + 1] == '-' && !next_is(']')) {
      letters.bounds = {pattern_[at_], pattern_[at_ + 2]};
      at_ += 3;
      if (letters.bounds[0] > letters.bounds[1]) return std::nullopt;
    } else {
      while (!at_end() && !next_is(']') && !(take('\\') && at_end())) letters.bounds.append(2, pattern_[at_++]);
    }
    return take(']') && !letters.bounds.empty() ? std::optional(letters) : std::nullopt;
  }

  std::u32string pattern_;
  std::u32string text_;
  Dialect dialect_;
  std::size_t at_ = 0;
};

bool glob_matches(std::string_view pattern, std::string_view text, Dialect dialect) {
  // Nearly every pattern is a plain word, or one that ends in a star.
  const auto is_special = [](char letter) {
    return letter == '*' || letter == '?' || letter == '[' || letter == '\\' || letter == '{';
  };
  const std::size_t plain = std::ranges::find_if(pattern, is_special) - pattern.begin();
  if (plain == pattern.size()) return pattern == text;
  if (!text.starts_with(pattern.substr(0, plain))) return false;
  if (pattern.substr(plain) == "*") {
    return dialect.separator == '\0' || text.find(dialect.separator, plain) == std::string_view::npos;
  }
  return GlobRun(pattern, text, dialect).matches().value_or(false);
}

}  // namespace

bool name_glob_matches(std::string_view pattern, std::string_view text) {
  return glob_matches(pattern, text, {false, '/'});
}

bool any_glob_matches(std::span<const std::string> patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return name_glob_matches(pattern, text); });
}

bool name_glob_is_valid(std::string_view pattern) {
  return GlobRun(pattern, "", {false, '/'}).matches().has_value();
}

bool destination_glob_matches(std::string_view pattern, std::string_view text, char separator) {
  return glob_matches(pattern, text, {true, separator});
}

bool destination_glob_is_valid(std::string_view pattern) {
  return GlobRun(pattern, "", {true, '\0'}).matches().has_value();
}

}  // namespace projectgate
