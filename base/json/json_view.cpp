#include "base/json/json_view.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <unordered_map>

#include "base/json/json_element.h"

namespace projectgate {
namespace {

using Access = JsonViewAccess;

bool same_element(Element left, Element right);

bool same_items(simdjson::dom::array left, simdjson::dom::array right) {
  auto other = right.begin();
  for (const Element item : left) {
    if (other == right.end() || !same_element(item, *other)) return false;
    ++other;
  }
  return other == right.end();
}

bool same_members(simdjson::dom::object left, simdjson::dom::object right) {
  if (left.size() != right.size()) return false;
  auto mine = left.begin();
  auto other = right.begin();
  for (; mine != left.end() && mine.key() == other.key(); ++mine, ++other) {
    if (!same_element(mine.value(), other.value())) return false;
  }
  // The orders part here.
  std::unordered_map<std::string_view, Element> rest;
  for (; other != right.end(); ++other) rest.emplace(other.key(), other.value());
  for (; mine != left.end(); ++mine) {
    const auto match = rest.find(mine.key());
    if (match == rest.end() || !same_element(mine.value(), match->second)) return false;
  }
  return true;
}

bool same_element(Element left, Element right) {
  if (left.is_int64() && right.is_int64()) return left.get_int64().value_unsafe() == right.get_int64().value_unsafe();
  if (left.is_number() && right.is_number()) {
    return left.get_double().value_unsafe() == right.get_double().value_unsafe();
  }
  if (left.type() != right.type()) return false;
  switch (left.type()) {
    case ElementType::OBJECT:
      return same_members(as_object(left), as_object(right));
    case ElementType::ARRAY:
      return same_items(as_array(left), as_array(right));
    case ElementType::STRING:
      return left.get_string().value_unsafe() == right.get_string().value_unsafe();
    case ElementType::BOOL:
      return left.get_bool().value_unsafe() == right.get_bool().value_unsafe();
    default:
      return true;
  }
}

Json element_to_json(Element element) {
  switch (element.type()) {
    case ElementType::OBJECT: {
      Json::object_t members;
      for (const auto [key, value] : as_object(element)) members[std::string(key)] = element_to_json(value);
      return members;
    }
    case ElementType::ARRAY: {
      Json::array_t items;
      for (const Element item : as_array(element)) items.push_back(element_to_json(item));
      return items;
    }
    case ElementType::STRING:
      return element.get_string().value_unsafe();
    case ElementType::INT64:
      return element.get_int64().value_unsafe();
    case ElementType::UINT64:
      return element.get_uint64().value_unsafe();
    case ElementType::DOUBLE:
      return element.get_double().value_unsafe();
    case ElementType::BOOL:
      return element.get_bool().value_unsafe();
    default:
      return nullptr;
  }
}

simdjson::simdjson_result<Element> parse_into(simdjson::dom::document& document, std::string_view text,
                                              std::size_t max_nesting) {
  // Each thread keeps a parser for small texts only, or idle connections would sit on large buffers.
  constexpr std::size_t kept_capacity = 32 * limits::kib;
  thread_local simdjson::dom::parser kept;
  simdjson::dom::parser temporary;
  simdjson::dom::parser& parser = text.size() <= kept_capacity ? kept : temporary;
  if (parser.capacity() < text.size() || parser.max_depth() != max_nesting + 1) {
    if (const auto error = parser.allocate(std::max(text.size(), kept_capacity), max_nesting + 1)) return error;
  }
  return parser.parse_into_document(document, text.data(), text.size());
}

// `text` with "e0" after each integer that may not fit 64 bits, which makes it a float.
std::string with_large_integers_as_floats(std::string_view text) {
  std::string rewritten;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at + 1;
    if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      ++end;
    } else if (text[at] == '-' || (text[at] >= '0' && text[at] <= '9')) {
      end = std::min(text.find_first_not_of("0123456789+-.eE", end), text.size());
    }
    const std::string_view token = text.substr(at, end - at);
    std::int64_t value = 0;
    const auto parsed = std::from_chars(token.data(), token.data() + token.size(), value);
    rewritten += token;
    if (parsed.ec == std::errc::result_out_of_range && parsed.ptr == token.data() + token.size()) rewritten += "e0";
    at = end;
  }
  return rewritten;
}

}  // namespace

Result<JsonView> JsonView::parse(std::string_view text, std::size_t max_nesting) {
  if (text.empty()) return fail("not valid JSON: it is empty");
  auto document = std::make_shared<simdjson::dom::document>();
  auto root = parse_into(*document, text, max_nesting);
  if (root.error() == simdjson::NUMBER_ERROR) {
    // Go writes 1e20 as 21 digits, which simdjson refuses as an integer that is too large.
    root = parse_into(*document, with_large_integers_as_floats(text), max_nesting);
  }
  if (root.error() == simdjson::DEPTH_ERROR) return fail("nested deeper than the limit of {}", limits::nesting);
  if (root.error() != simdjson::SUCCESS) return fail("not valid JSON: {}", simdjson::error_message(root.error()));
  return Access::make(std::move(document), root.value_unsafe());
}

Result<JsonView> JsonView::from(const Json& value) {
  return parse(projectgate::to_text(value));
}

bool JsonView::is_null() const {
  return Access::type(*this) == ElementType::NULL_VALUE;
}

bool JsonView::is_object() const {
  return Access::type(*this) == ElementType::OBJECT;
}

bool JsonView::is_array() const {
  return Access::type(*this) == ElementType::ARRAY;
}

bool JsonView::is_string() const {
  return Access::type(*this) == ElementType::STRING;
}

bool JsonView::is_true() const {
  return Access::type(*this) == ElementType::BOOL && Access::element(*this).get_bool().value_unsafe();
}

std::string_view JsonView::text() const {
  return is_string() ? Access::element(*this).get_string().value_unsafe() : std::string_view("");
}

std::optional<std::int64_t> JsonView::integer() const {
  if (Access::type(*this) != ElementType::INT64) return std::nullopt;
  return Access::element(*this).get_int64().value_unsafe();
}

JsonView JsonView::operator[](std::string_view key) const {
  Element member;
  if (!document_ || Access::element(*this).at_key(key).get(member) != simdjson::SUCCESS) return {};
  return Access::make(document_, member);
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> views;
  if (!is_array()) return views;
  for (const Element item : as_array(Access::element(*this))) views.push_back(Access::make(document_, item));
  return views;
}

std::vector<std::pair<std::string_view, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string_view, JsonView>> views;
  if (!is_object()) return views;
  for (const auto [key, value] : as_object(Access::element(*this))) {
    views.emplace_back(key, Access::make(document_, value));
  }
  return views;
}

bool JsonView::operator==(const JsonView& other) const {
  if (is_null() || other.is_null()) return is_null() && other.is_null();
  return same_element(Access::element(*this), Access::element(other));
}

std::string JsonView::to_text() const {
  return is_null() ? "null" : simdjson::minify(Access::element(*this));
}

Json JsonView::to_json() const {
  return is_null() ? Json() : element_to_json(Access::element(*this));
}

}  // namespace projectgate
