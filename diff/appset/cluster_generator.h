#pragma once

#include <span>

#include "diff/appset/parameters.h"
#include "diff/context.h"

namespace projectgate::diff {

// All that generators get of a cluster Secret. Its `config` is never read.
struct RegisteredCluster {
  std::string name;
  std::string server;
  std::string project;
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
};

bool is_cluster_secret(const Json& object);
Result<std::vector<RegisteredCluster>> registered_clusters(const Context& context);

// The parameter sets of a cluster generator, before its `values` and `flatList`.
Result<ParameterSets> cluster_parameters(const Json& generator, std::span<const RegisteredCluster> clusters, bool is_go,
                                         Tally& tally);

}  // namespace projectgate::diff
