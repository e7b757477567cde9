#include "base/compare/secret_mask.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"

namespace projectgate {
namespace {

// A shorter line of a longer value, such as "}", says nothing.
constexpr std::size_t shortest_masked_line = 4;
constexpr std::string_view secret_mask = "********";
constexpr std::string_view last_applied_annotation = "kubectl.kubernetes.io/last-applied-configuration";

// `counterpart` is the same field on the other side of a diff, or null.
void mask_value(Json& value, const Json& counterpart, std::string_view side) {
  const bool changed = !counterpart.is_null() && counterpart != value;
  value = changed ? fmt::format("{} ({})", secret_mask, side) : std::string(secret_mask);
}

}  // namespace

Json mask_secret(Json object, const Json& other, std::string_view side) {
  if (kind_in(object) != "Secret") return object;
  for (const char* field : {"data", "stringData"}) {
    if (value_at(object, {field}).is_null()) continue;
    Json& values = object[field];
    if (!values.is_object()) {
      mask_value(values, value_at(other, {field}), side);
      continue;
    }
    for (const auto& member : values.items()) mask_value(member.value(), value_at(other, {field, member.key()}), side);
  }
  const JsonPath last_applied = {"metadata", "annotations", last_applied_annotation};
  if (!value_at(object, last_applied).is_null()) {
    mask_value(object["metadata"]["annotations"][std::string(last_applied_annotation)], value_at(other, last_applied),
               side);
  }
  return object;
}

Json mask_secret(Json object) {
  return mask_secret(std::move(object), Json(), "");
}

SecretMask::SecretMask(const Json& object) {
  if (kind_in(object) != "Secret" || api_version_in(object) != "v1") return;
  numbers_.emplace(text_at(object, {"metadata", "annotations", last_applied_annotation}), 0);
  for (const auto& [key, value] : text_map_at(object, {"stringData"})) numbers_.emplace(trim(value), 0);
  for (const auto& [key, value] : text_map_at(object, {"data"})) {
    numbers_.emplace(value, 0);
    numbers_.emplace(trim(base64_decode(value).value_or("")), 0);
  }
  numbers_.erase("");
}

void SecretMask::add(const std::string& value) {
  if (trim(value).empty() || !numbers_.emplace(value, count_ + 1).second) return;
  ++count_;
  const std::string quoted = json_quoted(value);
  // `echo` adds a newline before base64 sees the value, and a shell's $(...) drops one.
  for (const auto& spelling : {std::string(trim(value)), quoted.substr(1, quoted.size() - 2), base64_encode(value),
                               base64_encode(value + "\n"), base64_encode(trim(value))}) {
    numbers_.emplace(spelling, count_);
  }
  for (const auto line : split(value, '\n')) {
    if (trim(line).size() >= shortest_masked_line) numbers_.emplace(trim(line), count_);
  }
}

std::string SecretMask::applied_to(std::string_view text) const {
  struct Match {
    std::size_t end = 0;
    int number = 0;
  };
  std::map<std::size_t, Match> longest_by_start;
  for (const auto& [spelling, number] : numbers_) {
    for (auto at = text.find(spelling); at != std::string_view::npos; at = text.find(spelling, at + spelling.size())) {
      if (Match& match = longest_by_start[at]; at + spelling.size() > match.end) match = {at + spelling.size(), number};
    }
  }
  std::string masked;
  std::size_t done = 0;
  for (const auto& [start, match] : longest_by_start) {
    if (start >= done) {
      masked += text.substr(done, start - done);
      masked += match.number == 0 ? "***" : fmt::format("{}#{}", secret_mask, match.number);
    }
    done = std::max(done, match.end);
  }
  return masked.append(text.substr(done));
}

Json SecretMask::applied_within(const Json& value, const Json& shown) const {
  if (numbers_.empty() || value == shown) return value;
  if (value.is_primitive()) {
    const std::string text = value.is_string() ? text_at(value, {}) : to_text(value);
    // A script's own numbers and booleans often hold a short value, such as 0 or true, by chance.
    const bool is_long_number = value.is_number() && text.size() >= shortest_masked_line && numbers_.contains(text);
    if (count_ == 0 && !value.is_string() && !is_long_number) return value;
    const std::string masked = applied_to(text);
    return masked == text ? value : Json(masked);
  }
  Json masked = value.is_array() ? Json::array() : Json::object();
  for (const auto& member : value.items()) {
    const Json& counterpart = value_at(shown, {member.key()});
    const std::string key = counterpart.is_null() ? applied_to(member.key()) : member.key();
    (value.is_array() ? masked.emplace_back() : masked[key]) = applied_within(member.value(), counterpart);
  }
  return masked;
}

Json mask_copied_values(const Json& object, const Json& source) {
  if (!object.is_object()) return object;
  const SecretMask mask(source);
  const Json shown = mask_secret(source);
  Json masked = object;
  for (auto& [field, value] : masked.get_ref<Json::object_t&>()) {
    if (kind_in(object) == "Secret" && (field == "data" || field == "stringData")) continue;
    value = mask.applied_within(value, value_at(shown, {field}));
  }
  return masked;
}

}  // namespace projectgate
