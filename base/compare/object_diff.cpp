#include "base/compare/object_diff.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "base/compare/text_diff.h"
#include "base/json/document.h"

namespace projectgate {
std::string diff_objects(const Json& before, const Json& after, std::string_view label,
                         const std::function<Json(const Json&)>& conceal) {
  if (before == after) return "";
  const auto shown = [&](const Json& object, const Json& other, std::string_view side) {
    if (object.is_null()) return std::string();
    const Json masked = mask_secret(object, other, side);
    return to_yaml(conceal ? conceal(masked) : masked);
  };
  return diff_texts(shown(before, after, "before"), shown(after, before, "after"), label);
}

}  // namespace projectgate
