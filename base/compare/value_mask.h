#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/json/json.h"

namespace projectgate {

// Hides secret values wherever a plugin has put them: as they are, line by line, or in base64.
// Each is replaced by a mask with a number of its own, so that a change from one to another still shows.
class ValueMask {
 public:
  void add(const std::string& value);

  std::string applied_to(std::string_view text) const;
  // To every key, string and number.
  Json applied_within(const Json& value) const;

 private:
  std::map<std::string, int> numbers_;  // by spelling
  int count_ = 0;
};

}  // namespace projectgate
