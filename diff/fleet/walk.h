#pragma once

#include "diff/fleet/member.h"

// Previews Applications and ApplicationSets, and all that they make, each once and on every core.
namespace projectgate::diff {

constexpr std::size_t fleet_size_limit = 10'000;

// Only of what the caller may see.
struct FleetReport {
  std::vector<ApplicationReport> applications = {};
  std::size_t skipped = 0;
  bool reads_repository = false;
  bool follows_base = false;
};

// `live` is all that exists, and `roots` are where to start; both by member_key(). `depth` counts levels of children
// below a root, and an ApplicationSet's Applications are on its own level.
Result<FleetReport> walk_fleet(const FleetJob& job, const Workspace& workspace,
                               const std::map<std::string, SharedJson>& live,
                               const std::map<std::string, Member>& roots, int depth);

}  // namespace projectgate::diff
