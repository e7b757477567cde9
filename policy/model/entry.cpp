#include "policy/model/entry.h"

#include "base/text.h"
#include "policy/model/glob.h"

namespace projectgate {
namespace {

constexpr std::array<std::string_view, 3> mode_names = {"enforce", "warn", "audit"};
constexpr std::array<std::string_view, all_list_kinds.size()> list_names = {"clusterResourceWhitelist",
                                                                            "clusterResourceBlacklist",
                                                                            "namespaceResourceWhitelist",
                                                                            "namespaceResourceBlacklist",
                                                                            "require",
                                                                            "applications"};

bool optional_glob_matches(std::string_view pattern, std::string_view text) {
  return pattern.empty() || pattern == "*" || name_glob_matches(pattern, text);
}

}  // namespace

std::string_view name_of(Mode mode) {
  return mode_names[static_cast<std::size_t>(mode)];
}

std::optional<Mode> parse_mode(std::string_view name) {
  return parse_name<Mode>(mode_names, name);
}

std::string_view name_of(ListKind list) {
  return list_names[static_cast<std::size_t>(list)];
}

bool selects_kind(const Entry& entry, std::string_view group, std::string_view kind) {
  if (entry.workloads.empty()) return name_glob_matches(entry.kind, kind) && name_glob_matches(entry.group, group);
  return std::ranges::any_of(entry.workloads,
                             [&](const GroupKind& each) { return each.kind == kind && each.group == group; });
}

bool selects(const Entry& entry, const Request& request) {
  return selects_kind(entry, request.group, request.kind) && optional_glob_matches(entry.name, request.key().name) &&
         optional_glob_matches(entry.namespace_name, request.namespace_name);
}

bool applies_to(const Entry& entry, Operation operation) {
  return contains(entry.operations, operation);
}

}  // namespace projectgate
