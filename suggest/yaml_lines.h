#pragma once

#include <string>
#include <string_view>
#include <vector>

// Writes YAML by hand, since to_yaml() has no comments and no flow style. A tenant's text may enter only through
// yaml_scalar(), list() and comment().
namespace projectgate::suggest {

// Reads back as this string, in flow style too.
std::string yaml_scalar(std::string_view text);

class YamlLines {
 public:
  // `yaml` may have several lines. Each is indented by `indent` spaces.
  void add(std::size_t indent, std::string_view yaml);
  // `key: [a, b]`, or an item a line if that is too wide.
  void list(std::size_t indent, std::string_view key, const std::vector<std::string>& items);
  // Any text, wrapped. Only printable ASCII is kept, since parsers differ on what ends a line.
  void comment(std::size_t indent, std::string_view text);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace projectgate::suggest
