#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/compare/secret_mask.h"
#include "base/json/document.h"

namespace projectgate::diff {

// The manifests that helm or a plugin printed. One under a `# Source:` line is located at that template, with no line.
Result<std::vector<Document>> parse_output(std::string_view text, const std::string& name, const SecretMask& mask);

// The Helm template that a rendered manifest came from, or "". It is a tenant's text, with Secret values masked.
inline std::string helm_template_of(const Document& manifest) {
  return manifest.where.line == 0 ? manifest.where.file : "";
}

}  // namespace projectgate::diff
