#pragma once

#include <string>

#include "base/json/json.h"

namespace projectgate::cli {

// A preview's report for a terminal: each change, its findings and its diff; then a summary.
std::string format_preview(const Json& report);

}  // namespace projectgate::cli
