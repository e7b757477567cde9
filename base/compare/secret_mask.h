#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/json/json.h"

// Keeps Secret values out of what is printed: in the Secret itself, and wherever they have been copied to.
namespace projectgate {

// `object`, with its values masked if it is a Secret: `data`, `stringData` and the last-applied annotation. For one
// side of a diff, a value that differs from that of `other` also gets the name of its `side`.
Json mask_secret(Json object);
Json mask_secret(Json object, const Json& other, std::string_view side);

// Hides known values in any text.
class SecretMask {
 public:
  SecretMask() = default;
  // Of the values of `object`, if that is a Secret. Each shows as ***.
  explicit SecretMask(const Json& object);

  // Hides a value as it is, line by line, and in base64. Its mask has a number, so that a change of value still shows.
  void add(const std::string& value);

  std::string applied_to(std::string_view text) const;
  // To every key, string and number, apart from what equals the same place of `shown`, which anyone may see. That keeps
  // a short value from garbling the whole object.
  Json applied_within(const Json& value, const Json& shown) const;

 private:
  std::map<std::string, int> numbers_;  // by spelling; 0 for none
  int count_ = 0;
};

// An object that a script made from `source`, with the values of that Secret hidden wherever they were copied to. The
// `data` and `stringData` of a Secret are left for mask_secret(), which can show whether they have changed.
Json mask_copied_values(const Json& object, const Json& source);

}  // namespace projectgate
