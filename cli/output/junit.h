#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace projectgate::cli {

struct JunitCase {
  std::string group;
  std::string name;
  Location where;
  std::string failure = {};  // empty if it passed
  std::string output = {};
};

std::string format_junit(std::string_view suite, std::span<const JunitCase> cases);

}  // namespace projectgate::cli
