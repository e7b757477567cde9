#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kube/client.h"
#include "policy/model/gate_options.h"

namespace projectgate::secrets {

struct RefresherOptions {
  GateOptions gate;
  std::vector<std::string> namespaces;  // whose Secrets and ConfigMaps it watches; "" is all
  std::string state_name;               // a ConfigMap in gate.own_namespace
};

// Gives an Application a hard refresh when an object that it refers to changes, or its right to read one does.
// It watches metadata only. The ConfigMap keeps, per Application, a digest of the versions that it was last refreshed
// for, so a change made while nothing ran is caught up on, and nothing stored derives from a value.
class Refresher {
 public:
  Refresher(const kube::Client& client, RefresherOptions options);
  ~Refresher();

  // Whether everything has been listed.
  bool is_ready() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace projectgate::secrets
