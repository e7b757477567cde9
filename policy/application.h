#pragma once

#include <string>

#include "base/json_view.h"
#include "policy/project.h"

namespace projectgate {

// The little that we keep of an Argo CD Application.
struct Application {
  std::string name;
  std::string namespace_name;
  std::string project;
  Cluster cluster;
  std::string destination_namespace;

  bool operator==(const Application&) const = default;
};

Application read_application(const JsonView& object);

}  // namespace projectgate
