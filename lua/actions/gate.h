#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lua/actions/action.h"
#include "policy/attribution/attribution.h"
#include "policy/offline/scopes.h"
#include "policy/snapshot.h"
#include "policy/verdict.h"

namespace projectgate::lua {

// What an action's outputs are judged by.
struct ActionGate {
  std::optional<Snapshot> snapshot;  // without one, only the limits on every action apply
  Attribution attribution;           // of the source object
  std::string user;
  Scopes scopes;
  std::string default_namespace;  // for objects that name none
};

// An output, with its verdict.
struct Write {
  Output::Kind kind;
  std::shared_ptr<const Json> before;  // a JSON null for a create
  std::shared_ptr<const Json> after;
  std::string namespace_name = {};
  std::string label = {};  // "patch Deployment team-a/web"
  std::vector<Finding> findings = {};
  bool applied = false;

  bool allowed() const;
  void refuse(std::string rule, std::string message);
};

bool all_allowed(std::span<const Write> writes);

// One write per output. A patch is judged on top of the patches before it, since that is how it will be stored.
Result<std::vector<Write>> gate_outputs(const ActionGate& gate, const Json& source, std::span<const Output> outputs);

// Judges what the API server would store for an allowed write, with its defaults and mutations.
Result<void> gate_stored_object(const ActionGate& gate, const Json& stored, Write& write);

}  // namespace projectgate::lua
