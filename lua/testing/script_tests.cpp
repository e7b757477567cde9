#include "lua/testing/script_tests.h"

#include <nlohmann/json.hpp>

#include <array>

#include "base/json/document.h"
#include "lua/scripts/go_fields.h"
#include "lua/testing/script_cases.h"

namespace projectgate::lua {

struct ScriptTester::State {
  Catalog catalog;
  bool uses_scripts_beside_tests;
  Libraries libraries;
  std::optional<Timestamp> now;
  Comparison comparison;
  Runner runner = {};
};

namespace {

struct CaseList {
  std::string_view key;
  std::string_view label;
  std::string_view folder;  // where the test file stands below its kind's folder
  Result<void> (*run)(const Json& test, const CaseContext& context);
};

constexpr std::array<CaseList, 3> case_lists = {{{"tests", "health", "/", run_health_case},
                                                 {"discoveryTests", "discovery", "/actions/", run_discovery_case},
                                                 {"actionTests", "action", "/actions/", run_action_case}}};

// What holds for every case of one file. Argo CD passes over the keys that set it, so the file stays valid there.
struct TestFile {
  std::filesystem::path folder;
  std::optional<Timestamp> now;
  Comparison comparison;
};

Result<void> add_masks(const std::vector<std::string>& pointers, Comparison& comparison) {
  for (const std::string& pointer : pointers) comparison.masks.push_back(TRY(parse_mask(pointer)));
  return {};
}

Result<TestFile> read_test_file(const Document& document, const std::string& path, const ScriptTester::State& state) {
  const Json& root = document.value();
  TestFile file{std::filesystem::path(path).parent_path(), state.now, state.comparison};
  if (file.folder.empty()) file.folder = ".";
  if (root.contains("now")) {
    file.now = parse_timestamp(text_at(root, {"now"}));
    if (!file.now) return fail_at(document.locate("now"), "now must be a time such as 2030-01-02T03:04:05Z");
  }
  if (root.contains("exact") && !root["exact"].is_boolean()) {
    return fail_at(document.locate("exact"), "exact must be true or false");
  }
  file.comparison.exact = true_at(root, {"exact"});
  if (root.contains("mask") && !root["mask"].is_array()) {
    return fail_at(document.locate("mask"), "mask must be a list of JSON pointers");
  }
  TRY(located_at(document.locate("mask"), add_masks(texts_at(root, {"mask"}), file.comparison)));
  return file;
}

Result<void> run_case(const CaseList& list, const Json& test, const TestFile& file, ScriptTester::State& state,
                      std::vector<Error>& warnings) {
  const std::string input = go_text(test, "inputPath");
  if (input.empty()) return fail("the case needs an inputPath");
  const Document object = TRY(read_document((file.folder / input).string(), {.expand_lists = false}));

  std::optional<Catalog> beside;
  if (state.uses_scripts_beside_tests) {
    beside = state.catalog;
    for (auto& [path, script] :
         TRY(read_script_folder(file.folder.string(), kind_key(object.value()).append(list.folder)))) {
      beside->files[path] = std::move(script);
    }
  }
  return list.run(test, {state.runner, beside ? *beside : state.catalog, object.value(), file.folder, state.libraries,
                         file.now, file.comparison, warnings});
}

}  // namespace

bool is_script_test(std::string_view path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return name == "health_test.yaml" || name == "action_test.yaml";
}

Result<ScriptTester> ScriptTester::create(ScriptTestOptions options) {
  auto state =
      std::make_shared<State>(State{.catalog = std::move(options.catalog),
                                    .uses_scripts_beside_tests = options.uses_scripts_beside_tests,
                                    .libraries = {options.open_libraries.begin(), options.open_libraries.end()},
                                    .now = options.now});
  TRY(add_masks(options.masks, state->comparison));
  return ScriptTester(std::move(state));
}

Result<std::vector<ScriptTestResult>> ScriptTester::run(const std::string& path) {
  const Document document = TRY(read_document(path, {.field_lines = true, .expand_lists = false}));
  const TestFile file = TRY(read_test_file(document, path, *state_));
  std::vector<ScriptTestResult> results;
  for (const CaseList& list : case_lists) {
    const Json& tests = go_field(document.value(), list.key);
    if (!tests.is_null() && !tests.is_array()) return fail_at(document.locate(list.key), "{} must be a list", list.key);
    for (std::size_t index = 0; index < tests.size(); ++index) {
      const std::string action = go_text(tests[index], "action");
      std::vector<Error> warnings;
      const auto outcome = run_case(list, tests[index], file, *state_, warnings);
      results.push_back({.name = fmt::format("{}{} of {}", list.label, action.empty() ? "" : " " + action,
                                             go_text(tests[index], "inputPath")),
                         .where = document.locate(fmt::format("{}[{}]", list.key, index)),
                         .failure = outcome ? "" : describe(outcome.error()),
                         .warnings = std::move(warnings)});
    }
  }
  if (results.empty()) return fail_at(document.where, "no cases: expected tests, discoveryTests or actionTests");
  return results;
}

}  // namespace projectgate::lua
