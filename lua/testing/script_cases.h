#pragma once

#include <filesystem>
#include <optional>

#include "lua/sandbox/runner.h"
#include "lua/scripts/catalog.h"
#include "lua/testing/comparison.h"

// The three kinds of case in Argo CD's test files. A case fails with an Error.
namespace projectgate::lua {

struct CaseContext {
  Runner& runner;
  const Catalog& catalog;
  const Json& object;
  const std::filesystem::path& folder;  // of the test file
  const Libraries& libraries;
  std::optional<Timestamp> now;
  const Comparison& comparison;
  std::vector<Error>& warnings;  // the scripts' are added, each once
};

Result<void> run_health_case(const Json& test, const CaseContext& context);
Result<void> run_discovery_case(const Json& test, const CaseContext& context);
Result<void> run_action_case(const Json& test, const CaseContext& context);

}  // namespace projectgate::lua
