#pragma once

#include <span>

#include "diff/appset/go_rewrite.h"
#include "diff/workspace.h"

namespace projectgate::diff {

// A value whose strings and keys are templates, and what to fill them with.
struct Filling {
  const Json* value = nullptr;
  const Json* parameters = nullptr;
};

// Fills templates in the style that one ApplicationSet has chosen.
class Templates {
 public:
  static Result<Templates> of(const Json& spec, Workspace& workspace);

  bool is_go() const { return is_go_; }
  // Each value, filled and without null members. Starts helm at most once. `path` is the values' field.
  Result<std::vector<Json>> fill(std::span<const Filling> fillings, const std::string& path);
  // The functions in use so far whose result differs from run to run.
  const std::set<std::string>& varying_functions() const { return varying_functions_; }

 private:
  Templates(Workspace& workspace, bool is_go, MissingKey missing_key)
      : workspace_(workspace), is_go_(is_go), missing_key_(missing_key) {}

  Result<std::vector<Json>> fill_go(std::span<const Filling> fillings, const std::string& path);

  Workspace& workspace_;
  bool is_go_;
  MissingKey missing_key_;
  std::set<std::string> varying_functions_;
};

}  // namespace projectgate::diff
