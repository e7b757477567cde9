#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "policy/attribution/attribution.h"
#include "policy/context/inventory.h"
#include "policy/snapshot.h"

namespace projectgate {

// What rules see as $cluster. Either half may be unknown.
Cluster cluster_of(const Candidate& candidate, const GateOptions& options);

// Works out the context variables for one policy's rules on one candidate's write, each at most once.
class ContextReader {
 public:
  struct Inputs {
    const Request& request;
    const Candidate& candidate;
    const Snapshot& snapshot;
    const ContextSources& sources;
    std::span<const Lookup> lookups;
    JqBudget budget = {};  // for each key
  };

  explicit ContextReader(const Inputs& inputs) : in_(inputs) {}

  // Gets all that the rule reads. If that fails, the rule must not run.
  Result<void> provide_for(const Rule& rule);
  std::shared_ptr<const RuleContext> finish();

 private:
  Result<void> provide(RuleVariable variable, const Rule& rule);
  Result<JsonView> read(RuleVariable variable) const;
  Result<JsonView> read_one(const Inventory* inventory, const SharedSource& source, const ObjectFilter& filter,
                            const Overlay* overlay) const;
  Result<std::string> read_lookup(const Lookup& lookup) const;
  Result<KeptObjects> find(const Inventory* inventory, const SharedSource& source, const ObjectFilter& filter,
                           const Overlay* overlay) const;

  Inputs in_;
  std::map<RuleVariable, Result<JsonView>> values_;
  std::map<std::string_view, Result<std::string>> lookups_;  // JSON arrays
};

}  // namespace projectgate
