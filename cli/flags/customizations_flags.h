#pragma once

#include <string>

#include "cli/command.h"
#include "lua/scripts/catalog.h"

// --customizations, which `action`, `health` and `test` share: a folder of scripts, or a git repository with one.
namespace projectgate::cli {

struct CustomizationsFlags {
  std::string source;
  std::string cache;
};

void add_customizations_flags(Command& command, CustomizationsFlags& flags);

// With the scripts of the flag, or else of PROJECTGATE_CUSTOMIZATIONS. `config` is a file with argocd-cm, or "".
Result<lua::Catalog> read_catalog(const CustomizationsFlags& flags, const std::string& config);

}  // namespace projectgate::cli
