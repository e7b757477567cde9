#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace projectgate::diff {

// The highest of `tags` within a range such as "1.2.*", "^1.2", ">=1.0 <2.0 || 3.x" or "1.0 - 1.4". Nothing if `range`
// is no range, or is a single version. A pre-release counts only for a range that names one.
std::optional<std::string> highest_in_range(std::string_view range, std::span<const std::string> tags);

// "1.30.2" for "v1.30.2-eks-1234", as Argo CD gives a cluster's version to renderers.
std::string plain_version(std::string_view version);

}  // namespace projectgate::diff
