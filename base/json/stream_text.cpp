#include "base/json/stream_text.h"

#include <algorithm>
#include <array>
#include <codecvt>
#include <locale>

#include "base/ranges.h"

namespace projectgate {
namespace {

// Not iconv, which loads its converters from files that an empty root lacks.
Result<std::string> utf16_to_utf8(std::string_view bytes, const std::string& file) {
  const std::codecvt_utf16<char32_t, 0x10ffff, std::consume_header> utf16;
  std::u32string points(bytes.size() / 2, 0);
  std::mbstate_t state{};
  const char* const end = bytes.data() + bytes.size();
  const char* read = nullptr;
  char32_t* written = nullptr;
  utf16.in(state, bytes.data(), end, read, points.data(), points.data() + points.size(), written);
  if (read != end) return fail_at({file}, "not valid UTF-16; save the file as UTF-8");
  return std::wstring_convert<std::codecvt_utf8<char32_t>, char32_t>().to_bytes(points.data(), written);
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
