#pragma once

#include "diff/appset/parameters.h"
#include "diff/workspace.h"

namespace projectgate::diff {

constexpr std::size_t generator_file_limit = limits::mib;

// Argo CD's settings that change what a git generator finds.
struct GitGeneratorSettings {
  bool new_globbing = false;
  bool hidden_directories = false;
};

// The parameter sets of a git generator in its checkout, before its `values`. `is_go` is the style of the templates.
// Errors name files, and quote nothing from them.
Result<ParameterSets> git_parameters(const Json& generator, const Checkout& checkout, GitGeneratorSettings settings,
                                     bool is_go, Tally& tally);

}  // namespace projectgate::diff
