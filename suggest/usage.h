#pragma once

#include <set>
#include <string>
#include <tuple>

#include "suggest/trial.h"

namespace projectgate::suggest {

struct Kind {
  std::string group;
  std::string kind;

  bool operator==(const Kind&) const = default;
  bool operator<(const Kind& other) const { return std::tie(group, kind) < std::tie(other.group, other.kind); }
};

// What a project's objects use. All is the tenant's text, as it was found, unless it is called a glob.
struct Usage {
  std::set<Kind> namespaced_kinds;
  std::set<Kind> cluster_kinds;   // other than Namespaces and CRDs, which are held tighter
  std::set<Kind> unscoped_kinds;  // of `namespaced_kinds`, those that may really be cluster-scoped
  std::set<Kind> kinds_with_hosts;
  std::set<std::string> namespaces;       // that objects go to
  std::set<std::string> namespace_globs;  // of the Namespaces that the project itself writes
  std::set<std::string> crd_groups;
  std::set<std::string> registries;   // a host and a path; none lies below another
  std::set<std::string> domains;      // none lies below another
  std::set<std::string> other_hosts;  // that no domain can stand for, such as "*"
};

// Fails, naming the object, if the helpers cannot read its images or hosts: no rule could then allow it.
Result<Usage> usage_of(const Sample& sample, const Trial& trial, RuleEngine& engine);

// A glob that matches only `text`, both in an entry and for the helper `glob`. It holds no placeholder.
std::string literal_glob(std::string_view text);

}  // namespace projectgate::suggest
