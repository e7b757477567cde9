#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/model/field.h"
#include "policy/model/settings.h"

namespace projectgate {

// Which AppProjects a policy covers: its `projects` and `projectSelector`.
struct ProjectChoice {
  std::vector<std::string> included = {};  // globs; never empty
  std::vector<std::string> excluded = {};  // globs, without their `!`
  std::optional<std::vector<LabelRequirement>> selector = {};
  Location where = {};
};

ProjectChoice read_project_choice(const Field& spec, const std::string& own_name);

// `labels` is null if the AppProject is not at hand. No selector then matches.
bool covers(const ProjectChoice& choice, std::string_view project, const std::map<std::string, std::string>* labels);

}  // namespace projectgate
