#pragma once

#include <optional>

#include "diff/appset/application_set.h"
#include "diff/appset/cluster_generator.h"
#include "diff/appset/git_generator.h"
#include "diff/appset/templates.h"

namespace projectgate::diff {

constexpr std::size_t generator_checkout_limit = 200;

// Runs the generators of one ApplicationSet that has passed check_application_set().
//
// A matrix fills its second generator once for each parameter set of its first. All those variants take each step
// together, so the number of helm runs depends on how the generators are nested and not on how much they make.
class Generators {
 public:
  Generators(const Context& context, Workspace& workspace, Reach& reach, const Redirect& redirect, Templates& templates,
             std::set<std::string>& warnings)
      : context_(context),
        workspace_(workspace),
        reach_(reach),
        redirect_(redirect),
        templates_(templates),
        warnings_(warnings) {}

  // `entry` names one generator, in which there is none that needs_argocd().
  Result<ParameterSets> run(const Json& entry, const std::string& path);

 private:
  using Variants = std::vector<Json>;
  using SetsByVariant = std::vector<ParameterSets>;

  Result<SetsByVariant> run_entries(const Variants& entries, const std::string& path);
  Result<SetsByVariant> run_children(const Variants& generators, std::size_t index, const std::string& path);
  Result<SetsByVariant> run_simple(const std::string& kind, const Variants& generators, const std::string& path);
  Result<SetsByVariant> run_matrix(const Variants& generators, const std::string& path);
  Result<SetsByVariant> run_merge(const Variants& generators, const std::string& path);
  Result<ParameterSets> run_git(const Json& generator, Tally& tally);
  Result<ParameterSets> run_clusters(const Json& generator, Tally& tally);
  Result<Variants> fill_second_children(const Variants& generators, const SetsByVariant& firsts,
                                        const std::string& path);
  Result<void> add_values(const Variants& generators, SetsByVariant& made, const std::string& path);
  Result<GitGeneratorSettings> git_settings();
  bool is_new_search(const std::string& kind, const Json& generator);

  const Context& context_;
  Workspace& workspace_;
  Reach& reach_;
  const Redirect& redirect_;
  Templates& templates_;
  std::set<std::string>& warnings_;
  std::optional<std::vector<RegisteredCluster>> clusters_;
  std::optional<GitGeneratorSettings> git_settings_;
  std::set<std::pair<std::string, std::string>> revisions_read_;
  std::set<std::string> written_searches_;
};

}  // namespace projectgate::diff
