#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "policy/model/project.h"
#include "policy/request.h"

namespace projectgate {

struct Snapshot;

// An Application that may have made a write.
struct Candidate {
  std::string project;
  std::string app = {};       // "name", or "namespace/name" outside Argo CD's namespace; may be empty offline
  Cluster cluster = {};       // for the project's destinations
  std::string evidence = {};  // one of a few fixed words, fit for a metric's label
};

struct Attribution {
  enum class Kind : std::uint8_t {
    exempt,  // not a tenant's write
    attributed,
    unattributed,
  };
  Kind kind = Kind::unattributed;
  std::string reason = {};  // exempt: one of a few fixed words; unattributed: a sentence for the denial
  std::vector<Candidate> candidates = {};
  // The other project's Application that manages the object being updated or deleted.
  std::optional<Candidate> taken_from = {};
  // The object being updated or deleted is of a tracked kind, and no Application manages it.
  bool adopts = false;
  // No Application is seen making the write, so the snapshot may be behind: a newer one could give another answer.
  bool provisional = false;
};

struct ObjectName {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // that of the object that it owns; ignore it if the kind is cluster-scoped
  std::string name;
};

// Reads a live object, or just its metadata, to follow a chain of owners. Null if it cannot. Never asked for a Secret.
using ObjectLookup = std::function<JsonView(const ObjectName&)>;

// Whose write it is. Every candidate's project must allow it, so forged or stale evidence can only add limits.
Attribution attribute(const Request& request, const Snapshot& snapshot, const ObjectLookup& lookup = {});

// For commands that are told the project.
inline Attribution attributed_to(Candidate candidate) {
  return {.kind = Attribution::Kind::attributed, .candidates = {std::move(candidate)}};
}

}  // namespace projectgate
