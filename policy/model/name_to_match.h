#pragma once

#include "policy/request.h"

namespace projectgate {

// What a name glob is matched against. A request has no name of its own where the object's was generated.
inline std::string_view name_to_match(const Request& request) {
  return request.name.empty() ? request.subject()["metadata"]["name"].text() : request.name;
}

}  // namespace projectgate
