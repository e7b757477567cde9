#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/timestamp.h"
#include "lua/scripts/catalog.h"

// Runs tests in Argo CD's own formats, health_test.yaml and action_test.yaml.
namespace projectgate::lua {

struct ScriptTestOptions {
  Catalog catalog;
  bool uses_scripts_beside_tests = true;    // on top of the catalog's files
  std::vector<std::string> open_libraries;  // --lua-allow-openlib, each one of safe_libraries() in lua/scripts/script.h
  std::optional<Timestamp> now;             // --now; without it, fields that depend on the clock are not compared
  std::vector<std::string> masks;           // --mask: JSON pointers to fields that are not compared
};

struct ScriptTestResult {
  std::string name;
  Location where;
  std::string failure;          // empty if it passed; may have several lines
  std::vector<Error> warnings;  // what worked here and would fail in Argo CD
};

// Judges by the file's name alone.
bool is_script_test(std::string_view path);

class ScriptTester {
 public:
  static Result<ScriptTester> create(ScriptTestOptions options);

  // One result per case. An error means that the test file itself cannot be used.
  Result<std::vector<ScriptTestResult>> run(const std::string& path);

  struct State;

 private:
  explicit ScriptTester(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace projectgate::lua
