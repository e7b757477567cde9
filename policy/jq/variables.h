#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <string_view>

#include "base/json/json_view.h"

namespace projectgate {

// A program's input is an array of the rule's number, the object, these, and last the $__pod of shared_pod.jq.
enum class RuleVariable : std::uint8_t {
  old_object,
  operation,
  user,
  groups,
  namespace_name,
  project,
  app,
  params,
  cluster,
  application,
  app_project,
  namespace_object,
  lookups,
};
constexpr std::array<std::string_view, 13> rule_variable_names = {
    "oldObject", "operation", "user",        "groups",     "namespace",       "project", "app",
    "params",    "cluster",   "application", "appProject", "namespaceObject", "lookups"};
using RuleVariables = std::bitset<rule_variable_names.size()>;

constexpr int shared_pod_slot = 2 + rule_variable_names.size();

// Those that are worked out only for a rule that reads them.
inline constexpr std::array context_variables = {RuleVariable::cluster, RuleVariable::application,
                                                 RuleVariable::app_project, RuleVariable::namespace_object,
                                                 RuleVariable::lookups};
using RuleContext = std::map<RuleVariable, JsonView>;

constexpr std::size_t index_of(RuleVariable variable) {
  return static_cast<std::size_t>(variable);
}

}  // namespace projectgate
