#include "base/json/json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace projectgate {

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_quoted(std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return fmt::format("\"{}\"", text);
  return to_text(Json(text));
}

const Json& value_at(const Json& value, JsonPath path) {
  static const Json null;
  const Json* reached = &value;
  for (const std::string_view key : path) {
    const auto member = reached->find(key);
    if (member == reached->end()) return null;
    reached = &*member;
  }
  return *reached;
}

std::string text_at(const Json& value, JsonPath path) {
  const auto* text = value_at(value, path).get_ptr<const std::string*>();
  return text != nullptr ? *text : std::string();
}

bool true_at(const Json& value, JsonPath path) {
  const auto* flag = value_at(value, path).get_ptr<const bool*>();
  return flag != nullptr && *flag;
}

std::span<const Json> items_at(const Json& value, JsonPath path) {
  const auto* items = value_at(value, path).get_ptr<const Json::array_t*>();
  return items != nullptr ? std::span<const Json>(*items) : std::span<const Json>();
}

const Json::object_t& members_of(const Json& value) {
  static const Json::object_t none;
  return value.is_object() ? value.get_ref<const Json::object_t&>() : none;
}

std::vector<std::string> texts_at(const Json& value, JsonPath path) {
  std::vector<std::string> texts;
  for (const Json& item : items_at(value, path)) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::map<std::string, std::string> text_map_at(const Json& value, JsonPath path) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, member] : members_of(value_at(value, path))) {
    if (member.is_string()) texts.emplace(key, member.get<std::string>());
  }
  return texts;
}

std::string api_version_in(const Json& object) {
  return text_at(object, {"apiVersion"});
}

std::string kind_in(const Json& object) {
  return text_at(object, {"kind"});
}

std::string name_in(const Json& object) {
  return text_at(object, {"metadata", "name"});
}

std::string namespace_in(const Json& object) {
  return text_at(object, {"metadata", "namespace"});
}

}  // namespace projectgate
