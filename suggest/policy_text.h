#pragma once

#include <string>

#include "suggest/usage.h"

namespace projectgate::suggest {

// The commented ProjectPolicy that allows `usage`, under the rule sets that the trial found.
std::string policy_text(const Sample& sample, const Trial& trial, const Usage& usage);

}  // namespace projectgate::suggest
