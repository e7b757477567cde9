#pragma once

#include <string>

#include "audit/judgement.h"

namespace projectgate::audit {

// A report comes in pieces, so that it can be written while the audit runs.
struct Format {
  std::string (*opening)();
  std::string (*entry)(const Judgement& judgement, bool is_first);
  std::string (*closing)(const Summary& summary);
};

extern const Format json_format;
// One page that loads nothing and runs no script.
extern const Format html_format;

}  // namespace projectgate::audit
