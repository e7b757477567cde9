#pragma once

#include <nlohmann/json_fwd.hpp>

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace projectgate {

// The mutable JSON value. Include <nlohmann/json.hpp> only to build or change one: the functions here read it, and
// keep its parser and printer out of every other file's compile time.
using Json = nlohmann::json;
using JsonPath = std::initializer_list<std::string_view>;

// Refuses nesting past the limit. The error never quotes the text.
Result<Json> parse_json(std::string_view text);
// Compact, or indented by `indent` spaces. Invalid UTF-8 becomes U+FFFD.
std::string to_text(const Json& value, int indent = -1);
// `text` as a JSON string literal, which is also a YAML and a jq one.
std::string json_quoted(std::string_view text);

// These never throw: a missing field, or one of another type, reads as null or empty.
const Json& value_at(const Json& value, JsonPath path);
std::string text_at(const Json& value, JsonPath path);
bool true_at(const Json& value, JsonPath path);
std::span<const Json> items_at(const Json& value, JsonPath path);
const std::map<std::string, Json, std::less<>>& members_of(const Json& value);
std::vector<std::string> texts_at(const Json& value, JsonPath path);
std::map<std::string, std::string> text_map_at(const Json& value, JsonPath path);

// Of a Kubernetes object.
std::string api_version_in(const Json& object);
std::string kind_in(const Json& object);
std::string name_in(const Json& object);
std::string namespace_in(const Json& object);

}  // namespace projectgate
