#pragma once

#include <string_view>

#include "base/embedded.h"

namespace projectgate::embedded {
Files appset_chart();
}

namespace projectgate::diff {

// The text of a file in diff/appset/chart/.
inline std::string_view appset_chart_file(std::string_view name) {
  for (const EmbeddedFile& file : embedded::appset_chart()) {
    if (file.path.ends_with(name)) return file.text;
  }
  return {};
}

}  // namespace projectgate::diff
