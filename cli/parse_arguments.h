#pragma once

#include <string>

#include "cli/command.h"

namespace projectgate::cli {

// Fills the flags' targets, and gives the command to run, or null after printing help or the version.
Result<const Command*> parse_arguments(const Command& root, const std::string& version, int argc, char** argv);

}  // namespace projectgate::cli
