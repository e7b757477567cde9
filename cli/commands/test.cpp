#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/flags/customizations_flags.h"
#include "cli/flags/request_flags.h"
#include "cli/output/junit.h"
#include "cli/output/terminal.h"
#include "lua/scripts/script.h"
#include "lua/testing/script_tests.h"
#include "suite/run.h"

namespace projectgate::cli {
namespace {

struct TestFlags {
  std::vector<std::string> paths;
  std::string output = "text";
  bool strict = false;
  bool as_written = false;
  CustomizationsFlags customizations;
  std::string config;
  lua::ScriptTestOptions scripts;
  std::string now;
};

using CoverageGaps = std::vector<suite::Coverage::Gap>;

bool is_suite_name(std::string_view path) {
  return path.ends_with(".test.yaml") || path.ends_with(".test.yml");
}

// A folder also holds policies and manifests, so only its suites count. A file that is named must be one.
Result<std::vector<std::string>> list_test_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(path, ignored)) {
      files.push_back(path);
      continue;
    }
    std::vector<std::string> found = TRY(list_input_files(std::array{path}));
    std::erase_if(found, [](const std::string& file) { return !is_suite_name(file) && !lua::is_script_test(file); });
    if (found.empty()) return fail_at({path}, "holds no *.test.yaml, health_test.yaml or action_test.yaml");
    append(files, found);
  }
  return files;
}

Result<void> run_suite_file(const std::string& path, bool as_written, const std::shared_ptr<RuleEngine>& engine,
                            suite::Coverage& coverage, std::vector<JunitCase>& cases) {
  const std::vector<Document> documents =
      TRY(read_documents(std::array{path}, {.field_lines = true, .expand_lists = false}));
  if (documents.empty()) return fail_at({display_name(path)}, "holds no suite");
  for (const Document& document : documents) {
    const suite::Suite read = TRY(suite::read_suite(document));
    const Snapshot snapshot = TRY(suite::load_policies(read, engine));
    print_warnings(snapshot.misplaced);
    std::vector<suite::CaseResult> results = TRY(suite::run_suite(read, snapshot, as_written, coverage));
    for (suite::CaseResult& result : results) {
      for (std::string& line : result.failures) line = printable(line);
      cases.push_back({display_name(path), result.name, result.where, join(result.failures, "\n")});
    }
  }
  return {};
}

Result<lua::ScriptTester> script_tester(const TestFlags& flags, const std::vector<std::string>& files) {
  lua::ScriptTestOptions options = flags.scripts;
  // Only the flag sets the scripts beside a test aside: a variable in a shell must not change what is tested.
  options.uses_scripts_beside_tests = flags.customizations.source.empty();
  if (std::ranges::any_of(files, lua::is_script_test)) {
    options.catalog = TRY(read_catalog(flags.customizations, flags.config));
  }
  if (!flags.now.empty()) {
    options.now = parse_timestamp(flags.now);
    if (!options.now) return fail("--now: expected a time such as 2027-03-01T12:00:00Z");
  }
  return lua::ScriptTester::create(std::move(options));
}

// `warned` holds the warnings that have been printed, since many cases run the same line.
JunitCase script_case(const std::string& file, const lua::ScriptTestResult& result, bool strict,
                      std::set<std::string>& warned) {
  std::vector<std::string> failures;
  if (!result.failure.empty()) failures.push_back(result.failure);
  for (const Error& warning : result.warnings) {
    if (strict) {
      failures.push_back(describe(warning));
    } else if (warned.insert(describe(warning)).second) {
      print_warning(describe(warning));
    }
  }
  return {file, result.name, result.where, join(failures, "\n")};
}

Result<std::vector<JunitCase>> run_test_files(const TestFlags& flags, suite::Coverage& coverage) {
  const std::vector<std::string> files = TRY(list_test_files(flags.paths));
  lua::ScriptTester scripts = TRY(script_tester(flags, files));
  const auto engine = std::make_shared<RuleEngine>(1);
  std::vector<JunitCase> cases;
  std::set<std::string> warned;
  for (const std::string& file : files) {
    if (lua::is_script_test(file)) {
      const std::vector<lua::ScriptTestResult> results = TRY(scripts.run(file));
      for (const auto& result : results) cases.push_back(script_case(file, result, flags.strict, warned));
    } else {
      TRY(run_suite_file(file, flags.as_written, engine, coverage, cases));
    }
  }
  return cases;
}

std::string describe_gap(const suite::Coverage::Gap& gap) {
  return gap.ran ? "no case makes this rule object" : "no case exercises this rule";
}

std::size_t count_failed(const std::vector<JunitCase>& cases) {
  return std::ranges::count_if(cases, [](const JunitCase& test) { return !test.failure.empty(); });
}

void print_test_text(const std::vector<JunitCase>& cases, const CoverageGaps& gaps) {
  for (const JunitCase& test : cases) {
    if (test.failure.empty()) continue;
    print(
        fmt::format("{} {}: {}\n", paint(Colour::red, "FAIL"), printable(describe(test.where)), printable(test.name)));
    for (const std::string_view line : split(trim(test.failure), '\n')) print("  " + printable(line) + "\n");
  }
  for (const suite::Coverage::Gap& gap : gaps) {
    print(fmt::format("{} {}: {}: {}\n", paint(Colour::yellow, "UNTESTED"), printable(describe(gap.where)),
                      printable(gap.rule), describe_gap(gap)));
  }
  const std::size_t failed = count_failed(cases);
  print(fmt::format("{} passed, {} failed{}\n", cases.size() - failed, failed,
                    gaps.empty() ? "" : fmt::format(", {} untested", gaps.size())));
}

void print_test_json(const std::vector<JunitCase>& cases, const CoverageGaps& gaps) {
  Json report = {{"results", Json::array()}, {"untested", Json::array()}};
  for (const JunitCase& test : cases) {
    report["results"].push_back({{"file", test.where.file},
                                 {"line", test.where.line},
                                 {"name", test.name},
                                 {"passed", test.failure.empty()},
                                 {"message", test.failure}});
  }
  for (const suite::Coverage::Gap& gap : gaps) {
    report["untested"].push_back(
        {{"file", gap.where.file}, {"line", gap.where.line}, {"rule", gap.rule}, {"message", describe_gap(gap)}});
  }
  print_json(report);
}

void print_test_junit(std::vector<JunitCase> cases, const CoverageGaps& gaps, bool strict) {
  for (const suite::Coverage::Gap& gap : gaps) {
    if (strict) {
      cases.push_back({"untested rules", gap.rule, gap.where, describe_gap(gap)});
    } else {
      print_warning(fmt::format("{}: {}: {}", describe(gap.where), gap.rule, describe_gap(gap)));
    }
  }
  print(format_junit("projectgate test", cases));
}

Result<Exit> run_test(const TestFlags& flags) {
  suite::Coverage coverage;
  const std::vector<JunitCase> cases = TRY(run_test_files(flags, coverage));
  const CoverageGaps gaps = coverage.gaps();
  if (flags.output == "text") print_test_text(cases, gaps);
  if (flags.output == "json") print_test_json(cases, gaps);
  if (flags.output == "junit") print_test_junit(cases, gaps, flags.strict);
  return count_failed(cases) > 0 || (flags.strict && !gaps.empty()) ? Exit::failure : Exit::success;
}

void define_test(Command& command) {
  TestFlags& flags = command.runs(run_test);
  command.flag("suite", flags.paths, "Suites, or folders of *.test.yaml, health_test.yaml and action_test.yaml")
      .required();
  command.flag("-o,--output", flags.output, "The output format").one_of({"text", "json", "junit"});
  command.flag("--strict", flags.strict, "Also fail if a rule is untested, or a script would fail in Argo CD");
  add_no_defaults_flag(command, flags.as_written);
  add_customizations_flags(command, flags.customizations);
  command.flag("--config", flags.config, "Script tests: an argocd-cm with scripts");
  command.flag("--lua-allow-openlib", flags.scripts.open_libraries, "Script tests: a further Lua library to open")
      .one_of(lua::safe_libraries());
  command.flag("--now", flags.now, "Script tests: the time that scripts see");
  command.flag("--mask", flags.scripts.masks, "Script tests: a JSON pointer to a field that is not compared");
}

const CommandRegistration test_command("test", "Run suites that test policies and scripts", define_test);

}  // namespace
}  // namespace projectgate::cli
