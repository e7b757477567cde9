#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "policy/model/entry.h"

namespace projectgate {

// A cluster as Argo CD names it. Either half may be unknown.
struct Cluster {
  std::string server;
  std::string name;

  bool operator==(const Cluster&) const = default;
};

// Globs, each of which may start with `!`.
struct Destination {
  std::string server;
  std::string name;
  std::string namespace_name;
};

struct DestinationServiceAccount {
  std::string server;
  std::string namespace_name;
  std::string account;  // "name" or "namespace:name"
};

constexpr std::string_view inline_rules_annotation = "projectgate.dev/inline-rules";

// An AppProject.
struct Project {
  std::string name;
  std::string namespace_name;
  std::map<std::string, std::string> labels;
  std::vector<Destination> destinations;
  std::vector<DestinationServiceAccount> service_accounts;
  std::vector<std::string> source_repos;
  std::vector<std::string> source_namespaces;
  std::string manifest;  // its metadata and spec, as JSON, for $appProject
  EntryLists lists;      // never has `require` or `applications`
  bool inline_rules_required = false;
  bool shows_orphans = false;  // the UI offers every untracked object in an Application's destination namespace
  Location where;
  std::vector<Problem> problems;  // with any, the project denies every write
};

// Never fails: what is wrong goes into `problems`, so that it harms this project only.
Project read_project(const Document& document);

// Whether any entry has a field that a stock Argo CD would drop.
bool has_inline_rules(const Project& project);

// Argo CD's verdict on a destination. If nothing is known of the cluster, any that the project names will do.
bool permits_destination(const Project& project, const Cluster& cluster, std::string_view namespace_name);

}  // namespace projectgate
