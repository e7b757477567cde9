#include "base/json/yaml_scalar.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

#include "base/ranges.h"

namespace projectgate {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return contains(words, text);
}

std::optional<Json> resolve_integer(std::string_view digits, bool negative) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char letter = static_cast<char>(digits[1] | 0x20);
    base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    if (base != 8 || letter == 'o') digits.remove_prefix(2);
  }
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  if (!negative) return size > largest ? Json(size) : Json(static_cast<std::int64_t>(size));
  if (size > largest + 1) return std::nullopt;
  return Json(static_cast<std::int64_t>(0 - size));
}

std::optional<Json> resolve_float(std::string_view digits, bool negative) {
  double size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  const double number = negative ? -size : size;
  // On its way through JSON, 1.0 loses its point.
  if (size < 1e18 && std::floor(size) == size) return Json(static_cast<std::int64_t>(number));
  return Json(number);
}

}  // namespace

std::optional<Json> resolve_plain_scalar(std::string_view text) {
  if (text.size() <= 5) {
    if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Json();
    if (is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return Json(true);
    if (is_one_of(text, {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) {
      return Json(false);
    }
  }
  if (std::string_view("+-.0123456789").find(text[0]) == std::string_view::npos) return std::nullopt;

  const bool negative = text[0] == '-';
  const bool has_sign = negative || text[0] == '+';
  if (is_one_of(text, {".nan", ".NaN", ".NAN"}) || is_one_of(text.substr(has_sign ? 1 : 0), {".inf", ".Inf", ".INF"})) {
    return Json(std::nan(""));
  }
  std::string digits(text.substr(has_sign ? 1 : 0));
  if (text[0] != '.') std::erase(digits, '_');
  if (digits.empty() || (digits[0] != '.' && (digits[0] < '0' || digits[0] > '9'))) return std::nullopt;
  if (auto integer = resolve_integer(digits, negative)) return integer;
  return resolve_float(digits, negative);
}

}  // namespace projectgate
