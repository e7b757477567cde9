#include "diff/appset/parameters.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "base/text.h"

namespace projectgate::diff {
namespace {

// Every number is a float64 to Argo CD, so a million prints as 1e+06.
std::string go_number(double number) {
  const double size = std::abs(number);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < 1e6);
  std::array<char, 64> digits{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr};
}

void flatten_into(std::map<std::string, std::string>& leaves, const Json& value, const std::string& prefix) {
  for (const auto& member : value.items()) {
    if (member.key() == string_map_mark) continue;
    if (member.value().is_structured()) {
      flatten_into(leaves, member.value(), prefix + member.key() + ".");
    } else {
      leaves[prefix + member.key()] = go_text(member.value());
    }
  }
}

}  // namespace

Result<void> Tally::add(std::size_t count, std::size_t bytes) {
  count_ += count;
  bytes_ += bytes;
  if (count_ > parameter_set_limit) {
    return fail("makes more parameter sets than the limit of {}; split the ApplicationSet", parameter_set_limit);
  }
  if (bytes_ > generated_size_limit) {
    return fail("makes more than the limit of {} MiB; split the ApplicationSet", generated_size_limit / limits::mib);
  }
  return {};
}

Result<void> Tally::add(const Json& value) {
  return add(1, weight_of(value));
}

std::size_t weight_of(const Json& value) {
  std::size_t weight = 64;
  if (value.is_string()) weight += value.get_ref<const std::string&>().size();
  for (const auto& [key, member] : members_of(value)) weight += key.size() + weight_of(member);
  for (const Json& item : items_at(value, {})) weight += weight_of(item);
  return weight;
}

Json string_map(const std::map<std::string, std::string>& members) {
  Json map = {{string_map_mark, ""}};
  for (const auto& [key, text] : members) map[key] = text;
  return map;
}

std::string go_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return go_number(value.get<double>());
  if (value.is_null()) return "<nil>";
  if (value.is_array()) return "[" + join(value, " ", go_text) + "]";
  if (value.is_boolean()) return to_text(value);
  const auto pair_text = [](const auto& member) { return member.first + ":" + go_text(member.second); };
  return "map[" + join(members_of(value), " ", pair_text) + "]";
}

std::map<std::string, std::string> flattened(const Json& parameters) {
  std::map<std::string, std::string> leaves;
  if (parameters.is_structured()) flatten_into(leaves, parameters, "");
  return leaves;
}

Result<void> override_parameters(Json& parameters, const Json& winner) {
  if (parameters.contains(string_map_mark) && !winner.contains(string_map_mark) && !winner.empty()) {
    return fail(
        "Argo CD cannot merge a map from a list or a file into a generator's values, labels or annotations; give that "
        "map another name");
  }
  for (const auto& [key, value] : members_of(winner)) {
    if (key == string_map_mark) continue;
    Json& old = parameters[key];
    if (old.is_object() && !old.empty() && value.is_object()) {
      TRY(override_parameters(old, value));
    } else {
      old = value;
    }
  }
  return {};
}

std::string normalized_name(std::string_view name) {
  std::string normal;
  for (const char letter : lower_case(name)) {
    const bool continues_character = (static_cast<unsigned char>(letter) & 0xC0) == 0x80;
    if (!continues_character) normal += is_alphanumeric(letter) || letter == '.' ? letter : '-';
  }
  normal.resize(std::min<std::size_t>(normal.size(), 253));
  normal.erase(0, normal.find_first_not_of("-."));
  normal.erase(normal.find_last_not_of("-.") + 1);
  return normal;
}

Result<std::vector<LabelRequirement>> read_selector(const Json& selector, const std::string& path) {
  std::vector<LabelRequirement> terms;
  for (const auto& [key, value] : text_map_at(selector, {"matchLabels"})) terms.push_back({key, "In", {value}});
  for (const Json& item : items_at(selector, {"matchExpressions"})) {
    terms.push_back({text_at(item, {"key"}), text_at(item, {"operator"}), texts_at(item, {"values"})});
    if (!is_valid_requirement(terms.back())) {
      return fail(
          "{}.matchExpressions: the operator must be In or NotIn, with values, or Exists or DoesNotExist, without",
          path);
    }
  }
  for (const LabelRequirement& term : terms) {
    const auto is_allowed = [](char letter) { return is_alphanumeric(letter) || has_text("-_./", letter); };
    if (term.key.empty() || !std::ranges::all_of(term.key, is_allowed)) {
      return fail("{}: a key is no label name; use letters, digits, '-', '_', '.' and '/'", path);
    }
  }
  return terms;
}

}  // namespace projectgate::diff
