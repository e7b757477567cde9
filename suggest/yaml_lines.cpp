#include "suggest/yaml_lines.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/json/document.h"
#include "base/text.h"

namespace projectgate::suggest {
namespace {

constexpr std::size_t line_width = 110;

}  // namespace

std::string yaml_scalar(std::string_view text) {
  std::string yaml = to_yaml(Json(text));
  yaml.pop_back();  // the line break
  const auto is_harmless = [](char letter) { return is_alphanumeric(letter) || has_text("./_-", letter); };
  return yaml.starts_with('"') || std::ranges::all_of(yaml, is_harmless) ? yaml : json_quoted(text);
}

void YamlLines::add(std::size_t indent, std::string_view yaml) {
  for (const std::string_view line : split(yaml, '\n')) text_.append(indent, ' ').append(line) += '\n';
}

void YamlLines::list(std::size_t indent, std::string_view key, const std::vector<std::string>& items) {
  const std::string line = fmt::format("{}: [{}]", key, join(items, ", ", yaml_scalar));
  if (indent + line.size() <= line_width) return add(indent, line);
  add(indent, fmt::format("{}:", key));
  for (const std::string& item : items) add(indent + 2, "- " + yaml_scalar(item));
}

void YamlLines::comment(std::size_t indent, std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  std::string line = "#";
  for (const std::string_view word : split(safe, ' ')) {
    if (line.size() > 1 && indent + line.size() + 1 + word.size() > line_width) add(indent, std::exchange(line, "#"));
    line.append(" ").append(word);
  }
  add(indent, line);
}

}  // namespace projectgate::suggest
