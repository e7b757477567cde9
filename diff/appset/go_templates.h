#pragma once

#include <span>

#include "diff/appset/go_rewrite.h"
#include "diff/workspace.h"

namespace projectgate::diff {

struct GoJob {
  const Json* parameters = nullptr;
  std::vector<std::size_t> templates = {};  // indexes into Rewriting::templates
};

// Runs all jobs in one helm process, and gives the text of each template of each job, in order. An error names the
// field and the line. It never holds helm's own words, which may quote a parameter.
Result<std::vector<std::string>> run_go_templates(Workspace& workspace, const Rewriting& rewriting,
                                                  std::span<const GoJob> jobs);

}  // namespace projectgate::diff
