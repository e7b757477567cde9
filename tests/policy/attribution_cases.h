#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/attribution/attribution.h"
#include "policy/model/gate_options.h"
#include "policy/snapshot.h"
#include "policy/verdict.h"

// Tables of writes, in flow-style YAML, against three projects: platform, team-a and team-b.
namespace projectgate::attribution_cases {

JsonView view_of(const std::string& yaml);

struct Write {
  std::string user;        // a ServiceAccount, as "namespace:name"
  std::string object;      // empty on DELETE
  std::string old_object;  // empty on CREATE
  bool dry_run = false;
  std::string field_manager = {};
};

struct Case {
  std::string name;
  std::vector<std::string> documents;  // Applications, and maybe argocd-cm
  Write write;
  // As summary() gives it.
  std::string expected;
};

Snapshot snapshot_with(const std::vector<std::string>& documents, GateOptions options = {});
Request request_for(const Write& write);
// "exempt: housekeeping", "unattributed", or the candidates' names and then any of "takes from X", "adopts" and
// "provisional", with commas between.
// A verdict adds what only rules can tell: which claim stands, and which of a diff's candidates it passed for.
std::string summary(const Attribution& attribution, const Verdict& verdict = {});
void check_cases(const std::vector<Case>& cases, const ObjectLookup& lookup = {});

// "apps/Deployment:shared/web" as an object. `stamp` is the instance that a true tracking id names.
std::string object(std::string_view key, std::string_view stamp = {}, std::string_view metadata = {});

// An Application as a cluster would give it.
struct App {
  std::string name;
  std::string project;
  std::vector<std::string> lists = {};  // keys as for object()
  std::string sync = {};                // the fields of `operation.sync`; empty for none
  std::string metadata = "namespace: argocd";
  std::string spec = "destination: {name: in-cluster, namespace: elsewhere}";
  std::string resource_flags = {};

  operator std::string() const;  // NOLINT(google-explicit-constructor)
};
constexpr const char* compared_revision = "revision: r1";
constexpr const char* other_revision = "revision: r2";
constexpr const char* being_deleted = "namespace: argocd, deletionTimestamp: '2026-01-01T00:00:00Z'";

constexpr const char* controller = "argocd:argocd-application-controller";
constexpr const char* server = "argocd:argocd-server";
constexpr const char* manager = "kube-system:argocd-manager";

}  // namespace projectgate::attribution_cases
