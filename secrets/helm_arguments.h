#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/process/descriptor.h"

namespace projectgate::secrets {

struct HelmArguments {
  std::vector<std::string> arguments;
  // Each referenced value lies in memory behind one of these, which helm inherits and reads as /dev/fd/N.
  std::vector<Descriptor> values;
};

using KeyResolver = std::function<Result<std::optional<std::string>>(std::string_view reference)>;

// What to add to `helm template` for a plugin's parameters (the JSON of ARGOCD_APP_PARAMETERS): the map
// `helm-parameters` and the array `helm-value-files`, whose files must lie in the working directory.
Result<HelmArguments> helm_arguments(std::string_view parameters_json, const KeyResolver& resolve);

// A value for --set. As in Argo CD, {a,b} is a list, and any other comma is text.
std::string escape_commas(std::string_view value);

}  // namespace projectgate::secrets
