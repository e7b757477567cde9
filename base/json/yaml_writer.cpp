#include <nlohmann/json.hpp>

#include "base/json/document.h"
#include "base/json/yaml_scalar.h"
#include "base/text.h"

namespace projectgate {
namespace {

// Whether the character that `rest` starts with is one that YAML forbids, or may read as a line break.
bool needs_escape(std::string_view rest) {
  const auto byte = static_cast<unsigned char>(rest[0]);
  if (byte < 0x80) return (byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7f;
  return (byte == 0xc2 && rest.size() > 1 && (rest[1] & 0xe0) == 0x80) || rest.starts_with("\u2028") ||
         rest.starts_with("\u2029") || rest.starts_with("\ufeff") || rest.starts_with("\xef\xbf\xbe") ||
         rest.starts_with("\xef\xbf\xbf");
}

bool is_all_printable(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (needs_escape(text)) return false;
  }
  return true;
}

bool can_be_plain(std::string_view text) {
  if (text.empty() || trim(text) != text || text.ends_with(':') || text.starts_with("...")) return false;
  if (has_text("-?:,[]{}#&*!|>'\"%@`<=", text[0])) return false;
  // Other readers take 2027-03-01 for a date, and 1:30 for ninety.
  const bool date_or_time = text[0] >= '0' && text[0] <= '9' &&
                            text.find_first_not_of("0123456789-+:. TtZ_") == std::string_view::npos &&
                            text.find_first_of("-:") != std::string_view::npos;
  return !date_or_time && text.find_first_of("\n\t") == std::string_view::npos && !has_text(text, ": ") &&
         !has_text(text, " #") && is_all_printable(text) && !resolve_plain_scalar(text);
}

bool can_be_block(std::string_view text) {
  return has_text(text, '\n') && text.find_first_of(" \t\n") != 0 && !text.ends_with("\n\n") &&
         !has_text(text, " \n") && !has_text(text, "\n\t") && !text.ends_with(' ') && is_all_printable(text);
}

std::string inline_yaml_text(const std::string& text) {
  if (can_be_plain(text)) return text;
  if (is_all_printable(text)) return json_quoted(text);
  // JSON's escapes are YAML's, except that YAML has no surrogate pairs: escape character by character.
  std::string quoted = "\"";
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t size = 1;
    while (size < rest.size() && (rest[size] & 0xc0) == 0x80) ++size;
    const std::string one =
        Json(rest.substr(0, size)).dump(-1, ' ', needs_escape(rest), Json::error_handler_t::replace);
    quoted.append(one, 1, one.size() - 2);
    rest.remove_prefix(size);
  }
  return quoted + '"';
}

// Writes from the cursor, which stands at column `indent`, or after a key if the value is not a nested one.
void write_yaml(const Json& value, std::size_t indent, std::string& out) {
  if (value.is_structured() && !value.empty()) {
    for (auto child = value.begin(); child != value.end(); ++child) {
      if (child != value.begin()) out.append(indent, ' ');
      if (value.is_array()) {
        out += "- ";
      } else {
        const std::string key = inline_yaml_text(child.key());
        // YAML allows a key of over 1,024 characters only after `?`.
        out += key.size() > 1000 ? fmt::format("? {}\n{:{}}:", key, "", indent) : key + ':';
        out += child->is_structured() && !child->empty() ? "\n" + std::string(indent + 2, ' ') : " ";
      }
      write_yaml(*child, indent + 2, out);
    }
    return;
  }
  const auto* text = value.get_ptr<const std::string*>();
  if (text == nullptr || indent == 0 || !can_be_block(*text)) {
    out += (text != nullptr ? inline_yaml_text(*text) : to_text(value)) + '\n';
    return;
  }
  const bool final_break = text->ends_with('\n');
  out += final_break ? "|\n" : "|-\n";
  for (const std::string_view line : split({text->data(), text->size() - (final_break ? 1 : 0)}, '\n')) {
    out.append(line.empty() ? 0 : indent, ' ').append(line) += '\n';
  }
}

}  // namespace

std::string to_yaml(const Json& value) {
  std::string out;
  write_yaml(value, 0, out);
  return out;
}

}  // namespace projectgate
