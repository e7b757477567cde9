#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace projectgate::secrets {

// secretKeyRef://[namespace/]name/key[?optional], secretRef://[namespace/]name[?prefix=P&optional], and likewise
// configMapKeyRef:// and configMapRef://.
struct Reference {
  std::string kind;  // Secret or ConfigMap
  std::string namespace_name;
  std::string name;
  std::string key;  // empty: every key
  std::string prefix = {};
  bool optional = false;
};

// Whether the value is meant as one, well-formed or not.
bool looks_like_reference(std::string_view value);
Result<Reference> parse_reference(std::string_view value, const std::string& default_namespace);

// "Secret team-a/db".
std::string describe(const Reference& reference);

}  // namespace projectgate::secrets
