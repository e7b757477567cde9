#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "policy/snapshot.h"

// What `suggest` learns from: the objects of one project, whether they came from files or from a cluster.
namespace projectgate::suggest {

struct UsedObject {
  Request request;  // the one that creates it
  Location where = {};
  bool has_unknown_scope = false;  // no CRD is at hand, and the manifest names no namespace
  bool is_name_only = false;       // a hook that ran and is gone: nothing is known of its content
};

enum class Origin : std::uint8_t { manifests, cluster };

struct Sample {
  Origin origin = Origin::manifests;
  std::string project;
  std::string argocd_namespace;
  std::vector<Document> setup = {};  // the AppProjects, ProjectPolicies and argocd-cm that exist already
  std::vector<UsedObject> objects = {};
  std::vector<std::string> created_namespaces = {};  // by CreateNamespace=true
  bool has_applications = false;                     // without them, `created_namespaces` is not known
  std::vector<std::string> blind_spots = {};         // sentences: why the policy may be too tight
};

// Notes the Namespace that a sync of this Application creates, if any.
void add_application(const JsonView& application, Sample& sample);

bool has_app_project(std::span<const Document> documents);

// The project under `policies` alone. Fails if one of them cannot be used.
Result<Snapshot> snapshot_under(std::vector<Document> policies, const Sample& sample,
                                const std::shared_ptr<RuleEngine>& engine);

// "a, b, c and 4 more".
std::string some_of(const std::vector<std::string>& names);

}  // namespace projectgate::suggest
