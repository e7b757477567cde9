#include "lua/testing/comparison.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"

namespace projectgate::lua {
namespace {

// Kubernetes treats null, {} and [] as an absent field.
bool is_blank(const Json& value) {
  if (value.is_object()) return std::ranges::all_of(value, is_blank);
  return value.empty();
}

class OutputComparer {
 public:
  OutputComparer(const Comparison& comparison, bool hides_values)
      : comparison_(comparison), hides_values_(hides_values) {}

  void compare(const Json& expected, const Json& actual, const Json& later) {
    if (is_masked()) return;
    const auto is_map = [](const Json& value) { return value.is_object() || value.is_null(); };
    if (is_blank(expected) && is_blank(actual)) return;
    if (expected.is_object() && is_map(actual)) return compare_maps(expected, actual, later);
    if (expected.is_array() && actual.is_array() && expected.size() == actual.size()) {
      for (std::size_t index = 0; index < expected.size(); ++index) {
        descend(std::to_string(index), expected[index], actual[index],
                later.is_array() && index < later.size() ? later[index] : actual[index]);
      }
      return;
    }
    const bool follows_clock = actual.is_primitive() && actual != later && !expected.is_null();
    if (expected != actual && !follows_clock) report(expected, actual);
  }

  std::vector<std::string> differences;

 private:
  void compare_maps(const Json& expected, const Json& actual, const Json& later) {
    for (const auto& [key, value] : members_of(expected)) {
      descend(key, value, value_at(actual, {key}), value_at(later, {key}));
    }
    if (!comparison_.exact) return;
    for (const auto& [key, value] : members_of(actual)) {
      if (expected.contains(key)) continue;
      descend(key, value.is_object() ? Json::object() : Json(), value, value_at(later, {key}));
    }
  }

  void descend(const std::string& key, const Json& expected, const Json& actual, const Json& later) {
    path_.push_back(key);
    compare(expected, actual, later);
    path_.pop_back();
  }

  bool is_masked() const {
    return std::ranges::any_of(comparison_.masks, [this](const FieldMask& mask) {
      return std::ranges::equal(mask, path_, [](const std::string& wanted, const std::string& key) {
        return wanted == "*" || wanted == key;
      });
    });
  }

  void report(const Json& expected, const Json& actual) {
    const auto show = [](const Json& value) { return value.is_null() ? "nothing" : shortened(to_text(value), 200); };
    Json::json_pointer pointer;
    for (const std::string& key : path_) pointer.push_back(key);
    const std::string field = printable(pointer.to_string());
    differences.push_back(hides_values_ ? field + " is not as expected"
                                        : fmt::format("{}: expected {}, got {}", field, show(expected), show(actual)));
  }

  const Comparison& comparison_;
  bool hides_values_;
  std::vector<std::string> path_;
};

}  // namespace

Result<FieldMask> parse_mask(const std::string& pointer) try {
  FieldMask mask;
  for (Json::json_pointer rest(pointer); !rest.empty(); rest.pop_back()) mask.insert(mask.begin(), rest.back());
  if (mask.empty()) return fail("an empty mask would hide the whole object; name a field, such as /metadata/uid");
  return mask;
} catch (const Json::parse_error&) {
  return fail("the mask {} is no JSON pointer; write it as /metadata/uid, with ~1 for a / in a key",
              json_quoted(pointer));
}

std::vector<std::string> compare_output(const Json& expected, const Json& actual, const Json& at_another_time,
                                        const Comparison& comparison) {
  OutputComparer comparer(comparison, kind_in(actual) == "Secret");
  comparer.compare(expected, actual, at_another_time);
  return std::move(comparer.differences);
}

}  // namespace projectgate::lua
