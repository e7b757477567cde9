#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "policy/jq/rule_engine.h"
#include "policy/request.h"

namespace projectgate {

enum class Mode : std::uint8_t { enforce, warn, audit };

std::string_view name_of(Mode mode);
std::optional<Mode> parse_mode(std::string_view name);

// Why a project or a policy cannot be used. `message` starts with the field's path.
struct Problem {
  std::string code;  // unknown-field, invalid-field, malformed-glob, invalid-rule, duplicate, rules-missing
  std::string message;
  Location where;
};

struct Validation {
  std::string name;  // may be empty
  std::string jq;
  std::string message;
  std::string message_jq;
  std::string field;  // "spec.require[0].validation[1]"
  Location where;
  Rule rule;  // set, with message_rule, once it is in a ProjectIndex
  Rule message_rule;

  // What findings and metrics call it: its name or, without one, its field.
  const std::string& label() const { return name.empty() ? field : name; }
};

struct GroupKind {
  std::string group;
  std::string kind;

  bool operator==(const GroupKind&) const = default;
};

struct Entry {
  std::string group;
  std::string kind;
  std::vector<GroupKind> workloads = {};  // of `selects: workloads`, which leaves `group` and `kind` as "*"
  std::string name;                       // empty: any
  std::string namespace_name;             // empty: any
  std::vector<Operation> operations = {Operation::create, Operation::update};
  std::optional<Mode> mode;
  bool preflight = true;  // false leaves it to the single writes
  std::vector<Validation> validations;
  std::shared_ptr<const std::string> defs;  // of the policy or rule set that it was written in; may be null
  std::string rule_set;                     // the set that brought it in through `use`, if any
  bool extended = false;                    // has a field that a stock Argo CD does not know
  std::string field;                        // "spec.require[0]"
  Location where;
};

bool selects_kind(const Entry& entry, std::string_view group, std::string_view kind);
bool selects(const Entry& entry, const Request& request);
bool applies_to(const Entry& entry, Operation operation);

enum class ListKind : std::uint8_t {
  cluster_whitelist,
  cluster_blacklist,
  namespace_whitelist,
  namespace_blacklist,
  require,
  applications,  // one entry, which holds the validations of `spec.applications`
};
constexpr std::array all_list_kinds = {
    ListKind::cluster_whitelist,   ListKind::cluster_blacklist, ListKind::namespace_whitelist,
    ListKind::namespace_blacklist, ListKind::require,           ListKind::applications};

// "clusterResourceWhitelist" and so on.
std::string_view name_of(ListKind list);
constexpr bool is_whitelist(ListKind list) {
  return list == ListKind::cluster_whitelist || list == ListKind::namespace_whitelist;
}
constexpr bool is_cluster_list(ListKind list) {
  return list == ListKind::cluster_whitelist || list == ListKind::cluster_blacklist;
}
constexpr bool is_blacklist(ListKind list) {
  return list == ListKind::cluster_blacklist || list == ListKind::namespace_blacklist;
}
// Only a policy has these. All their validations run, and each must be true.
constexpr bool is_requirement(ListKind list) {
  return list == ListKind::require || list == ListKind::applications;
}

// An absent list and an empty one mean different things.
using EntryList = std::optional<std::vector<Entry>>;

class EntryLists {
 public:
  EntryList& operator[](ListKind list) { return lists_[static_cast<std::size_t>(list)]; }
  const EntryList& operator[](ListKind list) const { return lists_[static_cast<std::size_t>(list)]; }

  // None, if the list is absent.
  std::span<const Entry> entries(ListKind list) const {
    return (*this)[list] ? *(*this)[list] : std::span<const Entry>();
  }

  // Calls `visit(entry, validation)` for each validation of each list.
  void for_each_validation(const auto& visit) const {
    for (const ListKind list : all_list_kinds) {
      for (const Entry& entry : entries(list)) {
        for (const Validation& validation : entry.validations) visit(entry, validation);
      }
    }
  }

 private:
  std::array<EntryList, all_list_kinds.size()> lists_;
};

}  // namespace projectgate
