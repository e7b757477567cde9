#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "policy/model/project_index.h"

// What a working policy's author should know, since the projects or the date have moved on. Both `lint` and a policy's
// status say it.
namespace projectgate {

struct Notice {
  enum class Kind : std::uint8_t { no_projects, unmatched_exception, expiring_exception, expired_exception };

  Kind kind;
  std::string message;  // starts with the field's path
  Location where;
};

// The names of the projects that a policy covers. Nothing, if no AppProject is at hand.
using CoveredProjects = std::optional<std::span<const std::string>>;

std::vector<Notice> notices_of(const Policy& policy, CoveredProjects covered, Timestamp now);

// The first instant after `now` at which the notices differ.
std::optional<Timestamp> next_change_of_notices(const Policy& policy, Timestamp now);

}  // namespace projectgate
