#include "lua/actions/secret_values.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <vector>

#include "base/compare/object_diff.h"
#include "base/text.h"

namespace projectgate::lua {
namespace {

// Longest first, since one value may hold another.
std::vector<std::string> secret_values_of(const Json& object) {
  if (text_at(object, {"kind"}) != "Secret" || text_at(object, {"apiVersion"}) != "v1") return {};
  std::vector<std::string> values = {
      text_at(object, {"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"})};
  for (const auto& [key, value] : text_map_at(object, {"stringData"})) values.emplace_back(trim(value));
  for (const auto& [key, value] : text_map_at(object, {"data"})) {
    values.push_back(value);
    values.emplace_back(trim(base64_decode(value).value_or("")));
  }
  std::erase(values, "");
  std::sort(values.begin(), values.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return values;
}

std::string blanked(std::string text, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    std::string result;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = text.find(value, from)) != std::string::npos; from = at + value.size()) {
      result.append(text, from, at - from).append("***");
    }
    text = result.append(text, from);
  }
  return text;
}

// `shown` is what anyone may see in the same place of the source. Leaving that alone keeps a short value from
// garbling the whole object.
Json blanked_copies(const Json& value, const Json& shown, const std::vector<std::string>& values) {
  if (value == shown) return value;
  if (value.is_string()) return blanked(value.get<std::string>(), values);
  if (!value.is_structured()) return value;
  Json result = value.type();
  for (const auto& member : value.items()) {
    const Json& counterpart = value_at(shown, {member.key()});
    Json child = blanked_copies(member.value(), counterpart, values);
    if (value.is_array()) {
      result.push_back(std::move(child));
    } else {
      result[counterpart.is_null() ? blanked(member.key(), values) : member.key()] = std::move(child);
    }
  }
  return result;
}

}  // namespace

std::string without_secret_values(std::string text, const Json& object) {
  return blanked(std::move(text), secret_values_of(object));
}

Json without_copied_values(Json output, const Json& source) {
  const std::vector<std::string> values = secret_values_of(source);
  if (values.empty() || !output.is_object()) return output;
  const Json shown = mask_secret(source);
  const bool is_secret = text_at(output, {"kind"}) == "Secret";
  for (auto& [field, value] : output.get_ref<Json::object_t&>()) {
    if (is_secret && (field == "data" || field == "stringData")) continue;
    value = blanked_copies(value, value_at(shown, {field}), values);
  }
  return output;
}

}  // namespace projectgate::lua
