#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "policy/application.h"

namespace projectgate {

// Every Application. A copy is cheap and independent, so one watch event does not cost a rebuild.
class ApplicationIndex {
 public:
  // Adds or replaces. False if nothing that we keep has changed.
  bool put(Application application);
  void erase(std::string_view namespace_name, std::string_view name);

  const Application* find(std::string_view namespace_name, std::string_view name) const;
  std::vector<const Application*> all() const;

 private:
  std::vector<std::shared_ptr<const Application>> applications_;
};

}  // namespace projectgate
