#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json/json.h"
#include "base/limits.h"
#include "policy/model/settings.h"

// A parameter set is a JSON object: nested for Go templates, flat for the older style.
namespace projectgate::diff {

using ParameterSets = std::vector<Json>;

constexpr std::size_t parameter_set_limit = 10'000;
constexpr std::size_t generated_size_limit = 64 * limits::mib;

// Counts what one step makes, so that it can stop before it has made too much.
class Tally {
 public:
  Result<void> add(std::size_t count, std::size_t bytes);
  Result<void> add(const Json& value);

 private:
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

// About what `value` takes in memory.
std::size_t weight_of(const Json& value);

// Argo CD holds labels, annotations and `values` as Go's map[string]string, which templates treat unlike other maps:
// `index` gives "" for a missing key, and `hasKey` fails. Such an object has this extra member.
constexpr const char* string_map_mark = "\x01strings";
Json string_map(const std::map<std::string, std::string>& members);

// As Go prints it with %v.
std::string go_text(const Json& value);
// The leaves, by paths such as "a.0.b".
std::map<std::string, std::string> flattened(const Json& parameters);
// Merges maps at any depth; anything else in `winner` replaces what `parameters` has.
Result<void> override_parameters(Json& parameters, const Json& winner);

// Argo CD's `normalize`.
std::string normalized_name(std::string_view name);

// What a label selector admits. `path` is for messages.
Result<std::vector<LabelRequirement>> read_selector(const Json& selector, const std::string& path);

// `result`, with `path` in front of its error.
template <typename T>
Result<T> at_field(const std::string& path, Result<T> result) {
  if (!result) result.error().message = path + ": " + result.error().message;
  return result;
}

}  // namespace projectgate::diff
