#include "lua/actions/action.h"

#include <nlohmann/json.hpp>

#include "lua/scripts/go_fields.h"

namespace projectgate::lua {
namespace {

Result<Output> make_output(Output::Kind kind, const Json& resource, const Script& script, std::string_view label) {
  if (api_version_in(resource).empty() || kind_in(resource).empty()) {
    return fail_at({script.origin}, "{} is no Kubernetes object: it needs an apiVersion and a kind", label);
  }
  return Output{kind, std::make_shared<const Json>(resource)};
}

}  // namespace

std::string_view name_of(Output::Kind kind) {
  return kind == Output::Kind::patch ? "patch" : "create";
}

Result<std::vector<Output>> run_action(Runner& runner, const Script& script, const Json& object, const Params& params,
                                       const ScriptOptions& options) {
  const Json result = TRY(runner.run(script, object, params, options));
  if (result.is_object()) return std::vector{TRY(make_output(Output::Kind::patch, result, script, "the result"))};
  if (!result.is_array()) {
    return fail_at({script.origin}, "the script returned {}; return a table: obj, or a list of {{operation, resource}}",
                   result.is_null() ? "nothing" : fmt::format("a {}", result.type_name()));
  }
  std::vector<Output> outputs;
  for (const Json& item : result) {
    const std::string operation = go_text(item, "operation");
    const std::string label = fmt::format("output {}", outputs.size() + 1);
    if (operation != "patch" && operation != "create") {
      return fail_at({script.origin}, R"({} has the unsupported operation {}; use "create" or "patch")", label,
                     json_quoted(operation));
    }
    const auto kind = operation == "patch" ? Output::Kind::patch : Output::Kind::create;
    outputs.push_back(TRY(make_output(kind, go_field(item, "resource"), script, "the resource of " + label)));
  }
  return outputs;
}

bool is_same_object(const Json& first, const Json& second) {
  const auto same = [&](JsonPath path) { return text_at(first, path) == text_at(second, path); };
  return same({"apiVersion"}) && same({"kind"}) && same({"metadata", "namespace"}) && same({"metadata", "name"});
}

}  // namespace projectgate::lua
