#include "diff/render/variables.h"

#include <algorithm>

#include "base/text.h"

namespace projectgate::diff {
namespace {

// How much of `text`, which follows a $, names a variable, braces included.
std::size_t reference_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text.front() == '{') return !has_text(text, '}') ? 1 : text.find('}') + 1;
  if (has_text("*#$@!?-0123456789", text.front())) return 1;
  const auto in_name = [](unsigned char character) { return is_alphanumeric(character) || character == '_'; };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, in_name) - text.begin());
}

}  // namespace

Variables by_name(const std::vector<std::string>& assignments) {
  Variables variables;
  for (const auto& text : assignments) variables[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  return variables;
}

std::string substitute(std::string_view text, const Variables& variables) {
  std::string result;
  for (auto dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    result += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    auto name = text.substr(0, reference_length(text));
    text.remove_prefix(name.size());
    if (name.size() > 2 && name.front() == '{') name = name.substr(1, name.size() - 2);
    if (name.empty() || name == "$") {
      result += '$';
    } else if (const auto found = variables.find(name); found != variables.end()) {
      result += found->second;
    }
  }
  return result.append(text);
}

}  // namespace projectgate::diff
