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
  std::string user;
  std::vector<std::string> groups;
  std::string field_manager;  // as the client named it, if it did
  bool dry_run = false;
  JsonView object;      // null on DELETE
  JsonView old_object;  // null on CREATE
  Timestamp time = std::chrono::system_clock::now();

  // What rules see as `.`.
  const JsonView& subject() const { return operation == Operation::remove ? old_object : object; }
  bool is_crd() const { return kind == "CustomResourceDefinition" && group == "apiextensions.k8s.io"; }
  bool is_namespace() const { return kind == "Namespace" && group.empty(); }
  bool is_secret() const { return kind == "Secret" && group.empty(); }
};

// "Deployment team-a/web".
std::string describe(const Request& request);

// The group of "apps/v1" is "apps"; of "v1", "".
std::string_view group_of(std::string_view api_version);

}  // namespace projectgate
