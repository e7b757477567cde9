#pragma once

#include <map>
#include <string>
#include <vector>

#include "policy/attribution/attribution.h"
#include "policy/snapshot.h"

namespace projectgate::audit {

// The Namespaces of CreateNamespace=true. They have no tracking id and are in no `status.resources`.
class CreatedNamespaces {
 public:
  struct Writer {
    Attribution attribution;
    bool updates;  // at every sync, for its managedNamespaceMetadata; otherwise it only ever creates it
  };

  // Passes over an Application that does not ask for a Namespace in the snapshot's cluster.
  void add(const JsonView& application, const Snapshot& snapshot);
  bool has(std::string_view name) const { return by_namespace_.contains(name); }
  // Those that write the Namespace of `update` in this way. `managers` are those that have it among their manifests.
  std::vector<Writer> writers_of(const Request& update, const std::vector<Candidate>& managers,
                                 const Snapshot& snapshot) const;

 private:
  struct Asker {
    std::string namespace_name;
    std::string name;
    bool has_metadata;
  };

  std::map<std::string, std::vector<Asker>, std::less<>> by_namespace_;
};

}  // namespace projectgate::audit
