#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lua/actions/action.h"
#include "policy/offline/target.h"
#include "policy/verdict.h"

namespace projectgate::lua {

// What an action's outputs are judged by.
struct ActionGate {
  std::optional<Snapshot> snapshot;  // without one, only the limits on every action apply
  Attribution attribution;           // of the source object
  RequestBuilder requests;
  Settings settings = {};  // used only without a snapshot, which has its own
};

// An output, with its verdict.
struct Write : JudgedObject {
  Output::Kind operation;
  std::shared_ptr<const Json> before;  // a JSON null for a create
  std::shared_ptr<const Json> after;
  std::shared_ptr<const Overlay> earlier = {};  // the outputs before it, for lookups; may be null
  bool applied = false;

  std::string label() const { return fmt::format("{} {}", name_of(operation), title); }
  // For the limits on every action, which no policy or mode can lift.
  void refuse(std::string rule, std::string message);
};

bool all_allowed(std::span<const Write> writes);

// One write per output. A patch is judged on top of the patches before it, since that is how it will be stored.
// Lookups see the outputs before it, and not those after it.
Result<std::vector<Write>> gate_outputs(const ActionGate& gate, const Json& source, std::span<const Output> outputs);

// Judges what the API server would store for an allowed write, with its defaults and mutations.
Result<void> gate_stored_object(const ActionGate& gate, const Json& stored, Write& write);

// For printing. A script may copy a Secret's value to an annotation, or to an object of another kind.
void mask_values_of(const Json& source, Write& write);

}  // namespace projectgate::lua
