#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.h"

namespace projectgate::diff {

// Each level may change all that the one before it may.
enum class Access : std::uint8_t {
  get,
  full,  // get, with the operator's switch on
  update,
};

std::string_view name_of(Access access);

// `live`, with those changes of `proposed` that `access` may make. The paths of the others are added to `ignored`.
Json apply_allowed_changes(const Json& live, const Json& proposed, Access access, std::vector<std::string>& ignored);

// Whether Argo CD, which leaves empty fields out, would store the two as the same value.
bool same_when_stored(const Json& left, const Json& right);

}  // namespace projectgate::diff
