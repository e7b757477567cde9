#include "secrets/stock_syntax.h"

#include <nlohmann/json.hpp>

#include "base/json/document.h"
#include "base/ranges.h"
#include "policy/model/field.h"
#include "secrets/reference.h"

namespace projectgate::secrets {
namespace {

using namespace std::string_view_literals;

bool read_optional(const Field& field) {
  if (field.is_set() && !field.value().is_boolean()) field.report("invalid-field", "must be true or false");
  return true_at(field.value(), {});
}

// `holder` is a valueFrom or an item of envFrom; `choices` are its two ways to name an object.
std::string spell_reference(const Field& holder, std::span<const std::string_view, 2> choices, bool has_key) {
  if (holder[choices[0]].is_set() == holder[choices[1]].is_set()) {
    holder.report("invalid-field", fmt::format("needs exactly one of {} and {}", choices[0], choices[1]));
    return {};
  }
  const std::string_view scheme = choices[holder[choices[0]].is_set() ? 0 : 1];
  const Field target = holder[scheme];
  constexpr std::array target_keys = {"name"sv, "namespace"sv, "optional"sv, "key"sv};
  target.expect_keys(std::span(target_keys).first(has_key ? 4 : 3));

  const auto part = [](const Field& field) {
    std::string text = field.text();
    if (text.find_first_of("/?&") != std::string::npos) field.report("invalid-field", "must not hold /, ? or &");
    return text;
  };
  std::string spelt = fmt::format("{}://", scheme);
  if (const std::string namespace_name = part(target["namespace"]); !namespace_name.empty())
    spelt += namespace_name + '/';
  spelt += part(target["name"].required("name the object"));
  if (has_key) spelt += '/' + part(target["key"].required("name the key"));
  const std::string prefix = part(holder["prefix"]);
  if (!prefix.empty()) spelt += "?prefix=" + prefix;
  if (read_optional(target["optional"])) spelt += prefix.empty() ? "?optional" : "&optional";
  if (!has_text(spelt, '$') && !parse_reference(spelt, "any")) {
    holder.report("invalid-field", "names and keys are made of letters, digits and - . _");
  }
  return spelt;
}

Json stock_env(const Field& plugin) {
  Json env = Json::array();
  const Field env_from = plugin["envFrom"];
  for (const Field& item : env_from.value().is_object() ? std::vector{env_from} : env_from.items()) {
    constexpr std::array keys = {"secretRef"sv, "configMapRef"sv, "prefix"sv};
    if (!item.expect_keys(keys)) continue;
    // The entry's own name is only a place holder: the object's keys name the variables.
    env.push_back({{"name", fmt::format("ENV_FROM_{}", env.size() + 1)},
                   {"value", spell_reference(item, std::span(keys).first<2>(), false)}});
  }
  for (const Field& item : plugin["env"].items()) {
    Json& entry = env.emplace_back(item.value());
    const Field value_from = item["valueFrom"];
    constexpr std::array keys = {"secretKeyRef"sv, "configMapKeyRef"sv};
    if (!value_from.is_written() || !value_from.expect_keys(keys)) continue;
    if (!item["value"].text().empty()) value_from.report("invalid-field", "cannot stand beside value; keep one");
    entry.erase("valueFrom");
    entry["value"] = spell_reference(value_from, keys, true);
  }
  return env;
}

void convert_source(const Field& source, Json& converted) {
  const Field plugin = source["plugin"];
  if (!plugin["env"].is_set() && !plugin["envFrom"].is_written()) return;
  converted["plugin"]["env"] = stock_env(plugin);
  converted["plugin"].erase("envFrom");
}

}  // namespace

Result<Json> with_stock_references(Json application) {
  const Document original = make_document(application, {});
  std::vector<Problem> problems;
  const Field spec = Field(original, problems)["spec"];
  if (spec["source"].is_set()) convert_source(spec["source"], application["spec"]["source"]);
  if (const Field dry = spec["sourceHydrator"]["drySource"]; dry.is_set()) {
    convert_source(dry, application["spec"]["sourceHydrator"]["drySource"]);
  }
  std::size_t index = 0;
  for (const Field& source : spec["sources"].items()) convert_source(source, application["spec"]["sources"][index++]);
  if (!problems.empty()) return fail("{}", problems[0].message);
  return application;
}

}  // namespace projectgate::secrets
