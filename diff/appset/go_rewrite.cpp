#include "diff/appset/go_rewrite.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/json/json.h"
#include "base/text.h"
#include "diff/appset/chart_files.h"

namespace projectgate::diff {
namespace {

constexpr int parenthesis_limit = 100;
constexpr std::string_view go_spaces = " \t\r\n";
constexpr std::array<std::string_view, 7> go_keywords = {"if", "else", "end", "range", "with", "break", "continue"};
constexpr std::array<std::string_view, 3> naming_keywords = {"define", "template", "block"};

// "as-is", "varying", "defined" or "checked"; "" for a function that templates may not call.
std::string_view treatment_of(std::string_view function) {
  static const auto treatments = [] {
    std::map<std::string_view, std::string_view> by_function;
    for (const auto line : split(appset_chart_file("functions.txt"), '\n')) {
      const auto words = split(line, ' ');
      for (std::size_t i = 1; i < words.size() && words[0] != "#"; ++i) by_function[words[i]] = words[0];
    }
    return by_function;
  }();
  const auto found = treatments.find(function);
  return found == treatments.end() ? "" : found->second;
}

bool is_word_letter(char letter) {
  return is_alphanumeric(letter) || letter == '_' || static_cast<unsigned char>(letter) >= 0x80;
}

bool is_decimal_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

struct GoOperand {
  enum class Kind : std::uint8_t { literal, function, value };

  std::string space;  // before it
  Kind kind = Kind::literal;
  std::string base = {};  // "" for the dot in front of keys
  std::vector<std::string> keys = {};

  std::string chain() const { return keys.empty() ? "" : "." + join(keys, "."); }
};

class GoRewriter {
 public:
  GoRewriter(Rewriting& rewriting, std::string_view text, const std::string& field)
      : rewriting_(rewriting), rest_(text), field_(field) {}

  Result<std::string> run() {
    std::string out;
    for (auto open = rest_.find("{{"); open != std::string_view::npos; open = rest_.find("{{")) {
      out += take(open + 2);
      if (peek() == '-' && has_text(go_spaces, peek(1))) out += take(2);
      out += TRY(rest_.starts_with("/*") ? comment() : action());
      const std::size_t closing = closing_size();
      if (closing == 0) return refuse("an action is not closed; end it with }}");
      out += take(closing);
    }
    return out.append(rest_);
  }

 private:
  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  std::string take(std::size_t size) {
    std::string taken(rest_.substr(0, size));
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  std::size_t closing_size() const {
    if (rest_.starts_with("}}")) return 2;
    return has_text(go_spaces, peek()) && rest_.substr(1).starts_with("-}}") ? 4 : 0;
  }

  std::string take_space() {
    std::string space;
    while (has_text(go_spaces, peek()) && closing_size() == 0) space += take(1);
    return space;
  }

  std::string_view next_word() const {
    return rest_.substr(0, std::ranges::find_if_not(rest_, is_word_letter) - rest_.begin());
  }

  std::string place() const { return fmt::format("{}, line {}", field_, line_); }
  tl::unexpected<Error> refuse(std::string_view why) const { return fail("{}: {}", place(), why); }

  std::size_t add_site(std::string subject) {
    rewriting_.sites.push_back({place(), std::move(subject)});
    return rewriting_.sites.size() - 1;
  }

  Result<std::string> comment() {
    const auto end = rest_.find("*/", 2);
    if (end == std::string_view::npos) return refuse("a comment is not closed; end it with */}}");
    return take(end + 2);
  }

  Result<std::string> quoted() {
    const char quote = peek();
    for (std::size_t at = 1; at < rest_.size() && (quote == '`' || rest_[at] != '\n'); ++at) {
      if (rest_[at] == quote) return take(at + 1);
      if (rest_[at] == '\\' && quote != '`') ++at;
    }
    return refuse("a quotation mark is not closed");
  }

  Result<std::string> action() {
    std::string out = take_space();
    while (contains(go_keywords, next_word())) {
      out += take(next_word().size());
      out += take_space();
    }
    if (contains(naming_keywords, next_word())) {
      out += take(next_word().size());
      out += take_space();
      if (peek() != '"' && peek() != '`') return refuse("a template's name must be in quotes");
      // Helm has one set of names for all files.
      out += TRY(quoted()).insert(1, fmt::format("own {} ", rewriting_.templates.size()));
    }
    return out + TRY(pipeline(0));
  }

  // Up to a `)` or the end of the action.
  Result<std::string> pipeline(int depth) {
    if (depth > parenthesis_limit) return refuse(fmt::format("parentheses nest deeper than {}", parenthesis_limit));
    std::string out;
    std::vector<GoOperand> operands;
    for (bool is_piped = false;;) {
      std::string space = take_space();
      const bool ends = rest_.empty() || closing_size() > 0 || peek() == ')';
      if (!ends && !has_text("|,:=", peek())) {
        operands.push_back(TRY(operand(std::move(space), depth)));
        continue;
      }
      out += TRY(command(std::exchange(operands, {}), is_piped)) + space;
      if (ends) return out;
      is_piped = peek() == '|';
      out += take(1);
    }
  }

  Result<GoOperand> operand(std::string space, int depth) {
    GoOperand made = {std::move(space)};
    const char first = peek();
    if (first == '(') {
      made.kind = GoOperand::Kind::value;
      made.base = take(1);
      made.base += TRY(pipeline(depth + 1));
      if (peek() != ')') return refuse("a parenthesis is not closed");
      made.base += take(1);
    } else if (has_text("\"`'", first)) {
      made.base = TRY(quoted());
    } else if (is_decimal_digit(first) || has_text("+-", first) || (first == '.' && is_decimal_digit(peek(1)))) {
      // Go refuses a number that runs into a word, so no function can hide in one.
      while (is_word_letter(peek()) || has_text(".+-", peek())) made.base += take(1);
    } else if (first == '$' || first == '.') {
      made.kind = GoOperand::Kind::value;
      if (first == '$' || !is_word_letter(peek(1))) made.base = take(1);
      if (first == '$') made.base += take(next_word().size());
    } else if (is_word_letter(first)) {
      made.kind = GoOperand::Kind::function;
      made.base = take(next_word().size());
    } else {
      return refuse("an action holds a character that Go templates do not allow there");
    }
    while (peek() == '.' && is_word_letter(peek(1))) {
      take(1);
      made.keys.push_back(take(next_word().size()));
    }
    // Otherwise what is written in an operand's place could join the next one.
    if (!rest_.empty() && !has_text(go_spaces, peek()) && !has_text("|,:=)}", peek())) {
      return refuse(peek() == '-' ? "a key with '-' cannot follow a dot; read it with index" : "a space is missing");
    }
    return made;
  }

  Result<std::string> command(const std::vector<GoOperand>& operands, bool is_piped) {
    std::string out;
    std::string ending;
    for (const GoOperand& item : operands) {
      const bool is_first = &item == &operands.front();
      out += item.space;
      if (item.kind == GoOperand::Kind::function) {
        out += TRY(function(item, is_first, ending));
      } else {
        const bool is_method_call = is_first && (is_piped || operands.size() > 1);
        const bool reads_keys = item.kind == GoOperand::Kind::value && !item.keys.empty() && !is_method_call;
        out += reads_keys && rewriting_.missing_key != MissingKey::zero ? guarded(item) : item.base + item.chain();
      }
    }
    return out + ending;
  }

  // One that helm lacks becomes a list of its arguments, which `ending` pipes into a template.
  Result<std::string> function(const GoOperand& item, bool is_first, std::string& ending) {
    const std::string& name = item.base;
    const auto treatment = treatment_of(name);
    if (treatment.empty()) {
      return refuse(fmt::format("Argo CD's templates have no function {}", json_quoted(shortened(name, 40))));
    }
    if (treatment == "varying") rewriting_.varying_functions.insert(name);
    if (treatment == "varying" || treatment == "as-is") return name + item.chain();
    if (!is_first || !item.keys.empty()) return refuse(name + " has no argument; put the call in parentheses");
    ending = fmt::format(R"( | include "{}")", name);
    if (treatment == "checked") ending += " | " + (name == "fromJson" ? "mustFromJson" : name);
    return fmt::format("list {}", add_site(name));
  }

  // Each step is in parentheses, since helm would fail on a key below a missing one.
  std::string guarded(const GoOperand& item) {
    std::string steps = std::string(item.keys.size() + 1, '(') + "$start_of_keys := ";
    steps += (item.base.empty() ? "." : item.base) + ")";
    for (const auto& key : item.keys) steps += "." + key + ")";
    return fmt::format(R"((ternary {} nil (eq "yes" (include "has" (list {} {} $start_of_keys "{}")))))", steps,
                       add_site(item.chain()), rewriting_.missing_key == MissingKey::error, join(item.keys, R"(" ")"));
  }

  Rewriting& rewriting_;
  std::string_view rest_;
  const std::string& field_;
  std::ptrdiff_t line_ = 1;
};

}  // namespace

Result<void> add_template(Rewriting& rewriting, std::string_view text, const std::string& field) {
  rewriting.templates.push_back(TRY(GoRewriter(rewriting, text, field).run()));
  rewriting.fields.push_back(field);
  return {};
}

}  // namespace projectgate::diff
