#include "lua/testing/script_cases.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "lua/actions/action.h"
#include "lua/actions/discovery.h"
#include "lua/sandbox/sandbox.h"
#include "lua/scripts/go_fields.h"
#include "lua/scripts/health.h"

namespace projectgate::lua {
namespace {

// 2030-01-02T03:04:05Z and 2031-06-17T16:27:38Z: no part of a date is the same in both.
constexpr Timestamp default_clock{std::chrono::seconds(1893553445)};
constexpr Timestamp other_clock{std::chrono::seconds(1939480058)};

ScriptOptions options_at(const CaseContext& context, Timestamp fallback) {
  const auto warn = [&warnings = context.warnings](const Error& warning) {
    const auto is_same = [&](const Error& known) { return describe(known) == describe(warning); };
    if (std::ranges::none_of(warnings, is_same)) warnings.push_back(warning);
  };
  return {.libraries = context.libraries, .now = context.now.value_or(fallback), .warn = warn};
}

Result<void> fail_if_any(const std::vector<std::string>& differences) {
  if (differences.empty()) return {};
  return fail("{}", join(differences, "\n"));
}

Params params_of(const Json& test) {
  Params params;
  const Json& given = go_field(test, "parameters");
  for (const auto& [name, value] : members_of(given)) params[name] = go_text(given, name);
  return params;
}

// Argo CD puts the script's line before a message, unless error() was told not to.
Result<void> check_expected_error(const std::string& expected, const Result<std::vector<Output>>& outputs) {
  if (outputs) return fail("expected the error {}, but the action succeeded", json_quoted(expected));
  const Error& error = outputs.error();
  if (expected == error.message || expected == fmt::format("{}:{}: {}", chunk_name, error.where.line, error.message)) {
    return {};
  }
  return fail("expected the error {}, got {}", json_quoted(expected), printable(describe(error)));
}

// A list of {k8sOperation, unstructuredObj}. An old-style file holds just the object.
Result<Json> read_expected_outputs(const Json& test, const CaseContext& context) {
  const std::string name = go_text(test, "expectedOutputPath");
  if (name.empty()) return fail("the case needs an expectedOutputPath or an expectedErrorMessage");
  const std::string path = (context.folder / name).string();
  Json expected = TRY(parse_yaml(TRY(read_file(path)), path));
  if (!expected.is_array()) expected = Json::array({Json{{"unstructuredObj", expected}}});
  for (const Json& item : expected) {
    if (text_at(go_field(item, "unstructuredObj"), {"kind"}).empty()) {
      return fail_at({path}, "must hold an object, or a list of {{k8sOperation, unstructuredObj}}");
    }
  }
  return expected;
}

// Argo CD's tests do not compare what a Deployment's controller writes. We still do where the action has changed it.
Comparison comparison_for(const Output& output, const CaseContext& context) {
  Comparison comparison = context.comparison;
  if (comparison.exact || kind_key(*output.resource) != "apps/Deployment") return comparison;
  const auto mask_if_unchanged = [&](JsonPath path) {
    if (value_at(*output.resource, path) != value_at(context.object, path)) return;
    comparison.masks.emplace_back(path.begin(), path.end());
  };
  mask_if_unchanged({"status"});
  mask_if_unchanged({"metadata", "creationTimestamp"});
  mask_if_unchanged({"metadata", "generation"});
  return comparison;
}

// Takes the expected output that is closest to `output` out of `expected`, and says how the two differ.
std::vector<std::string> match_output(const Output& output, const Output& later, Json& expected,
                                      const Comparison& comparison) {
  const std::string kind = kind_in(*output.resource);
  std::vector<std::string> fewest = {fmt::format("did not expect to {} a {}", name_of(output.kind), printable(kind))};
  std::optional<std::size_t> closest;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    const Json& object = go_field(expected[index], "unstructuredObj");
    if (kind_in(object) != kind) continue;
    auto differences = compare_output(object, *output.resource, *later.resource, comparison);
    const std::string operation = go_text(expected[index], "k8sOperation");
    if (!operation.empty() && operation != name_of(output.kind)) {
      differences.push_back(fmt::format("expected a {}, got a {}", printable(operation), name_of(output.kind)));
    }
    if (closest && differences.size() >= fewest.size()) continue;
    closest = index;
    fewest = std::move(differences);
  }
  if (closest) expected.erase(*closest);
  return fewest;
}

}  // namespace

Result<void> run_health_case(const Json& test, const CaseContext& context) {
  const std::optional<Script> script = find_health_script(context.catalog, context.object);
  if (!script) return fail("there is no health script for {}", printable(kind_key(context.object)));
  const Json& wanted = go_field(test, "healthStatus");
  const Health expected{go_text(wanted, "status"), go_text(wanted, "message")};
  const Health actual = TRY(assess_health(context.runner, *script, context.object, options_at(context, default_clock)));
  if (actual == expected) return {};
  return fail("expected status {} with message {}\ngot status {} with message {}", json_quoted(expected.status),
              json_quoted(expected.message), json_quoted(actual.status), json_quoted(actual.message));
}

Result<void> run_discovery_case(const Json& test, const CaseContext& context) {
  std::vector<OfferedAction> expected;
  for (const Json& fields : items_at(go_field(test, "result"), {})) {
    expected.push_back(TRY(read_offered_action(go_text(fields, "name"), fields)));
  }
  const auto offered =
      TRY(discover_actions(context.runner, context.catalog, context.object, options_at(context, default_clock)));
  if (offered.empty() && !expected.empty()) return fail("no action was discovered");
  std::vector<std::string> differences;
  for (const OfferedAction& action : offered) {
    if (std::erase(expected, action) == 0) differences.push_back("did not expect " + to_text(to_json(action)));
  }
  if (context.comparison.exact) {
    for (const OfferedAction& action : expected) differences.push_back("expected " + to_text(to_json(action)));
  }
  return fail_if_any(differences);
}

Result<void> run_action_case(const Json& test, const CaseContext& context) {
  const Script script = TRY(find_action_script(context.catalog, context.object, go_text(test, "action")));
  const auto run_at = [&](Timestamp time) {
    return run_action(context.runner, script, context.object, params_of(test), options_at(context, time));
  };
  const std::string expected_error = go_text(test, "expectedErrorMessage");
  if (!expected_error.empty()) return check_expected_error(expected_error, run_at(default_clock));

  Json expected = TRY(read_expected_outputs(test, context));
  const std::vector<Output> outputs = TRY(run_at(default_clock));
  const std::vector<Output> later = context.now ? outputs : TRY(run_at(other_clock));
  if (later.size() != outputs.size()) return fail("the number of outputs depends on the clock; fix it with `now`");

  std::vector<std::string> differences;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const Output& output = outputs[index];
    if (output.kind == Output::Kind::patch && !is_same_object(*output.resource, context.object)) {
      differences.emplace_back("an action may patch only its source object");
    }
    append(differences, match_output(output, later[index], expected, comparison_for(output, context)));
  }
  for (const Json& missing : expected) {
    const std::string kind = text_at(go_field(missing, "unstructuredObj"), {"kind"});
    differences.push_back("expected one more output, a " + printable(kind));
  }
  return fail_if_any(differences);
}

}  // namespace projectgate::lua
