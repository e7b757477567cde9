#pragma once

#include <optional>

#include "base/json/document.h"
#include "policy/model/project_index.h"

namespace projectgate {

// An AppProject with inline rules, as two objects that together give the same verdicts.
struct ExportedProject {
  Document project;                // what a stock Argo CD can hold: it lets through all that the rules may allow
  std::optional<Document> policy;  // the ProjectPolicy that narrows it, if anything is left to narrow
};

// `source` is one of the AppProjects in `index`. Fails if the policy could not be complete.
Result<ExportedProject> export_project(const Document& source, const ProjectIndex& index, const Settings& settings);

}  // namespace projectgate
