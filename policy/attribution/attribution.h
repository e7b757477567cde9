#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "policy/model/project.h"
#include "policy/request.h"

// Whose write it is. Argo CD makes every project's writes as one user, so this is worked out from the object and the
// Applications. It runs no rule and knows no mode.
namespace projectgate {

struct Application;
struct Overlay;
struct Plan;
struct Snapshot;

// What links an Application to an object. docs/concepts/attribution.md explains each.
enum class Evidence : std::uint8_t {
  none,
  tracking_id,
  resources,
  destination,
  stale_list,
  syncing,
  owner,
  hook,
  plan
};
std::string_view name_of(Evidence evidence);

// An Application, as the rules of its project see it.
struct Candidate {
  std::string project;
  std::string app = {};  // see app_name(); may be empty offline
  Cluster cluster = {};  // for the project's destinations
  Evidence evidence = Evidence::none;
  bool is_syncing = false;

  // What lookups see on top of the cluster: at a write, the plan of its sync; otherwise, what is judged with the
  // object.
  std::shared_ptr<const Plan> plan = {};
  std::shared_ptr<const Overlay> overlay = {};
  JsonView application = {};        // for $application, if it is not the one that the snapshot has
  bool manages_old_object = false;  // even though that has no tracking id, since it was rendered from git
};

struct Attribution {
  enum class Kind : std::uint8_t {
    exempt,  // not a tenant's write
    attributed,
    unattributed,
    // The write of an Application, by anyone. Only `applications` rules judge it, and it needs no candidates.
    // They run whatever the write changes: see changes_or_syncs_application().
    application,
  };
  Kind kind = Kind::unattributed;
  std::string reason = {};  // exempt: one of a few fixed words; unattributed: a sentence for the denial

  // The Applications that may have made the write. All their projects must allow it, so forged or stale evidence can
  // only add limits. The exceptions are a server-side diff, which changes nothing, and a write that is in their plans.
  std::vector<Candidate> candidates = {};
  bool one_candidate_suffices = false;

  // Other projects' Applications that claim the object being updated or deleted.
  std::vector<Candidate> claimants = {};
  // No Application manages that object, and it is no CRD.
  bool adopts = false;
  // No candidate is syncing, so the snapshot may be behind: a newer one could give another answer.
  bool provisional = false;
  // A plan that is still being fetched could give another answer.
  bool awaits_plan = false;
};

struct ObjectName {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // that of the object that it owns; ignore it if the kind is cluster-scoped
  std::string name;
  bool whole = false;  // else its metadata is enough
};

// Reads a live object, or just its metadata, to follow a chain of owners. Null if it cannot. Never asked for a Secret.
using ObjectLookup = std::function<JsonView(const ObjectName&)>;

struct KnownPlan {
  std::shared_ptr<const Plan> plan = {};  // null if there is none yet
  bool is_coming = false;
};

// The plan of an Application's running operation. It never waits; with `fetch`, it starts to get one that it lacks.
using PlanLookup = std::function<KnownPlan(const Application&, bool fetch)>;

Attribution attribute(const Request& request, const Snapshot& snapshot, const ObjectLookup& lookup = {},
                      const PlanLookup& plans = {});

// For a write of the plan of `application`, whose destination must be the snapshot's cluster.
Attribution attribute_planned(const Request& request, const Application& application, const Snapshot& snapshot);

// For commands that are told the project.
inline Attribution attributed_to(Candidate candidate) {
  return {.kind = Attribution::Kind::attributed, .candidates = {std::move(candidate)}};
}

// The workload that a write to /scale is for.
std::optional<ObjectName> scaled_workload(const Request& request);

// Whether our Argo CD runs the Application: it stands in Argo CD's namespace, or in one of its project's.
bool is_in_source_namespace(const Application& application, const Snapshot& snapshot);

// The Applications that manage a live object, going by its metadata. Several may list a CRD or a Namespace.
std::vector<Candidate> managers_of(const JsonView& object, const ObjectKey& key, const Snapshot& snapshot);

}  // namespace projectgate
