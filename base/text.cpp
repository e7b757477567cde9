#include "base/text.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <numeric>

namespace projectgate {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string on_one_line(std::string_view text) {
  return join(split(trim(text), '\n'), " ", trim);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::string printable(std::string_view text) {
  std::string line;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool c1_control = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (byte == '\n') {
      line += "\\n";
    } else if (byte < 0x20 || byte == 0x7f || c1_control) {
      line += fmt::format("\\x{:02x}", c1_control ? static_cast<unsigned char>(text[++i]) : byte);
    } else {
      line += text[i];
    }
  }
  return line;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (has_text("&<>", letter)) {
      escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;";
    } else if (has_text("\"'\n\t", letter)) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML has no way to write the other control characters.
      escaped += static_cast<unsigned char>(letter) < 0x20 ? printable({&letter, 1}) : std::string(1, letter);
    }
  }
  return escaped;
}

std::string shortened(std::string_view text, std::size_t size) {
  if (text.size() <= size) return std::string(text);
  while (size > 0 && (text[size] & 0xc0) == 0x80) --size;
  return std::string(text.substr(0, size)) + "...";
}

std::string closest_word(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string lowered = lower_case(word);
  std::string_view closest;
  std::size_t best = word.size() <= 4 ? 2 : 3;
  for (const std::string_view candidate : candidates) {
    if (word.size() > candidate.size() + best) continue;
    const std::size_t distance = edit_distance(lowered, lower_case(candidate));
    if (distance < best) {
      best = distance;
      closest = candidate;
    }
  }
  return std::string(closest);
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), unsigned_bytes(bytes),
                              static_cast<int>(bytes.size())));
  return text;
}

Result<std::string> base64_decode(std::string_view text) {
  std::string compact(text);
  std::erase_if(compact, [](char letter) { return letter == '\n' || letter == '\r' || letter == ' '; });
  const std::size_t padding = compact.size() - std::min(compact.size(), compact.find('='));
  std::string bytes(compact.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), unsigned_bytes(compact),
                                   static_cast<int>(compact.size()));
  if (size < static_cast<int>(padding) || padding > 2) return fail("not valid base64");
  bytes.resize(size - padding);
  return bytes;
}

std::string sha256_hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(unsigned_bytes(bytes), bytes.size(), digest.data());
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace projectgate
