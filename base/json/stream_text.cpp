#include "base/json/stream_text.h"

#include <algorithm>
#include <array>

#include "base/ranges.h"

namespace projectgate {
namespace {

void append_utf8(std::string& text, char32_t point) {
  const int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  static constexpr std::array<char32_t, 4> first_bits = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(first_bits.at(following) | point >> (6 * following));
  for (int left = following - 1; left >= 0; --left) text += static_cast<char>(0x80 | (point >> (6 * left) & 0x3f));
}

// Not iconv, which loads its converters from files that the image and the tarball lack.
Result<std::string> utf16_to_utf8(std::string_view bytes, const std::string& file) {
  const std::size_t high = bytes.starts_with("\xff\xfe") ? 1 : 0;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high]) << 8 | static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  std::size_t at = 2;
  for (; at + 1 < bytes.size(); at += 2) {
    char32_t point = unit(at);
    if ((point & 0xfc00) == 0xd800 && at + 3 < bytes.size() && (unit(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      point = 0x10000 + ((point & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    if (point >= 0xd800 && point < 0xe000) break;
    append_utf8(text, point);
  }
  if (at != bytes.size()) return fail_at({file}, "not valid UTF-16; save the file as UTF-8");
  return text;
}

// Go's white space, which has more in it than C's.
std::string_view without_leading_spaces(std::string_view text) {
  static constexpr auto spaces = std::to_array<std::string_view>(
      {" ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\u0085", "\u00a0", "\u1680",
       "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
       "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"});
  while (true) {
    const auto space = std::ranges::find_if(spaces, [&](std::string_view each) { return text.starts_with(each); });
    if (space == spaces.end()) return text;
    text.remove_prefix(space->size());
  }
}

}  // namespace

Result<std::string> decoded_text(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return utf16_to_utf8(bytes, file);
  return std::string(bytes.substr(bytes.starts_with("\ufeff") ? 3 : 0));
}

Result<std::vector<YamlPart>> cut_documents(std::string_view text, const std::string& file, bool allows_content) {
  // One that is saved with other line endings throughout has no lines to be cut at, and is left to the parser.
  if (!has_text(text, '\n')) return std::vector<YamlPart>{{text}};

  std::vector<YamlPart> parts;
  std::size_t start = 0;
  int first_line = 1;
  int number = 1;
  for (std::size_t at = 0, next = 0; at < text.size(); at = next, ++number) {
    next = std::min(text.find('\n', at), text.size() - 1) + 1;
    const std::string_view line = text.substr(at, next - at);
    if (!line.starts_with("---")) continue;
    const std::string_view rest = without_leading_spaces(line.substr(3));
    const bool has_content = !rest.empty() && rest[0] != '#';
    if (has_content && !(allows_content && (line[3] == ' ' || line[3] == '\t'))) {
      return fail_at({file, number},
                     "kubectl and Argo CD allow only a comment after `---`; move the rest to a line of "
                     "its own, or indent the line if it is part of a value");
    }
    // With nothing before it, kubectl leaves the line to the parser.
    if (at == start) continue;
    parts.push_back({text.substr(start, at - start), first_line, true});
    start = has_content ? at : next;
    first_line = has_content ? number : number + 1;
  }
  parts.push_back({text.substr(start), first_line, true});
  return parts;
}

}  // namespace projectgate
