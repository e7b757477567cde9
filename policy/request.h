#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json_view.h"
#include "base/timestamp.h"

namespace projectgate {

enum class Operation : std::uint8_t { create, update, remove, connect };

// CREATE, UPDATE, DELETE or CONNECT.
std::string_view name_of(Operation operation);
std::optional<Operation> parse_operation(std::string_view name);

// Which object. The views point into the caller's strings.
struct ObjectKey {
  std::string_view group;
  std::string_view kind;
  std::string_view namespace_name;  // empty for a cluster-scoped object
  std::string_view name;

  bool is(std::string_view of_group, std::string_view of_kind) const { return kind == of_kind && group == of_group; }
  bool is_crd() const { return is("apiextensions.k8s.io", "CustomResourceDefinition"); }
  bool is_namespace() const { return is("", "Namespace"); }
  bool is_secret() const { return is("", "Secret"); }
};

ObjectKey key_of(const JsonView& object);

// Who makes a write: what rules see as $user and $groups.
struct Actor {
  std::string user;
  std::vector<std::string> groups;
};

struct Unknowns;

// One write, whether it came as an AdmissionReview or was made from a file.
struct Request {
  Operation operation = Operation::create;
  std::string group;
  std::string version;
  std::string kind;
  std::string resource;  // the plural; may be empty outside admission
  std::string subresource;
  std::string name;
  std::string namespace_name;  // empty for a cluster-scoped object, a Namespace included
  Actor actor;
  std::string field_manager;  // as the client named it, if it did
  bool dry_run = false;
  bool names_propagation = false;  // a deletion says what becomes of the object's dependents
  JsonView object;                 // null on DELETE
  JsonView old_object;             // null on CREATE
  // Of a write to /scale: the workload as it is stored, if that could be read.
  JsonView scaled = {};
  bool is_partial = false;  // its objects hold only the names and the replicas of such a workload
  Timestamp time = std::chrono::system_clock::now();
  const Unknowns* unknowns = nullptr;  // set if the write is only planned

  bool is_server_side_diff() const { return dry_run && field_manager == "argocd-controller"; }
  // What rules see as `.`.
  const JsonView& subject() const { return operation == Operation::remove ? old_object : object; }
  // Where a name is generated, or a whole collection is deleted, only the object has it.
  ObjectKey key() const {
    return {group, kind, namespace_name, name.empty() ? subject()["metadata"]["name"].text() : name};
  }
};

// The request that the API server would send for a write. `object` is null on DELETE, and `old_object` on CREATE.
Request make_request(Operation operation, JsonView object, JsonView old_object, Actor actor);

// The request that would create the old object, or write it back unchanged.
Request write_of_old_object(Request request, Operation operation);

// "Deployment team-a/web".
std::string describe(const ObjectKey& key);
std::string describe(const Request& request);

// "Deployment.apps".
std::string qualified_kind(const std::string& group, const std::string& kind);
// The group of "apps/v1" is "apps"; of "v1", "".
std::string_view group_of(std::string_view api_version);

}  // namespace projectgate
