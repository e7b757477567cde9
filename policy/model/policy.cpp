#include "policy/model/policy.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "policy/model/entry_reader.h"
#include "policy/model/rule_sets.h"
#include "policy/model/workloads.h"

namespace projectgate {
namespace {

using namespace std::string_view_literals;

constexpr std::array policy_root_keys = {"apiVersion"sv, "kind"sv, "metadata"sv, "spec"sv, "status"sv};
constexpr std::array policy_keys = {"projects"sv,
                                    "mode"sv,
                                    "params"sv,
                                    "defs"sv,
                                    "use"sv,
                                    "clusterResourceWhitelist"sv,
                                    "clusterResourceBlacklist"sv,
                                    "namespaceResourceWhitelist"sv,
                                    "namespaceResourceBlacklist"sv,
                                    "require"sv,
                                    "exceptions"sv,
                                    "adoption"sv,
                                    "secrets"sv,
                                    "projectSelector"sv,
                                    "existingViolations"sv,
                                    "lookups"sv,
                                    "workloads"sv,
                                    "applications"sv};
constexpr std::array exception_keys = {"rule"sv,      "project"sv, "group"sv,   "kind"sv,
                                       "namespace"sv, "name"sv,    "expires"sv, "reason"sv};
constexpr std::array use_keys = {"name"sv, "mode"sv};
constexpr std::array grant_keys = {"namespace"sv, "name"sv, "kind"sv};

Exception read_exception(const Field& field) {
  Exception exception{.rule = field["rule"].required("name the validation to make an exception to").text(),
                      .project = field["project"].glob("*"),
                      .group = field["group"].glob("*"),
                      .kind = field["kind"].glob("*"),
                      .namespace_name = field["namespace"].glob("*"),
                      .name = field["name"].glob("*"),
                      .reason = field["reason"].text(),
                      .field = field.path(),
                      .where = field.where()};
  if (const Field expires = field["expires"]; expires.is_written()) {
    exception.expires = parse_timestamp(text_at(expires.value(), {}));
    if (!exception.expires) expires.report("invalid-field", "must be a date such as 2027-03-01, or an RFC 3339 time");
  }
  // A selector left blank would otherwise widen the exception to everything.
  for (const std::string_view key : {"project", "group", "kind", "namespace", "name"}) {
    if (field[key].is_written()) field[key].required("fill it in, or remove it to mean any");
  }
  return exception;
}

SecretGrant read_grant(const Field& field) {
  SecretGrant grant{field["kind"].text(), field["namespace"].required("say which namespace is granted").glob(),
                    field["name"].required(R"(name what is granted, or write "*")").glob()};
  if (!grant.kind.empty() && grant.kind != "Secret" && grant.kind != "ConfigMap") {
    field["kind"].report("invalid-field", "must be Secret or ConfigMap; leave it out for both");
  }
  return grant;
}

bool read_allow_or_deny(const Field& field, std::string_view fallback) {
  const std::string value = field.value().is_boolean() ? "" : field.text(fallback);
  if (value != "allow" && value != "deny") field.report("invalid-field", "must be allow or deny");
  return value == "allow";
}

// An item of `use`.
struct UsedSet {
  std::string name;
  std::optional<Mode> mode;
  Field field;
};

std::vector<UsedSet> read_used_sets(const Field& list) {
  std::vector<UsedSet> sets;
  for (const Field& item : list.items()) {
    const bool is_plain = !item.value().is_object();
    if (!is_plain) item.expect_keys(use_keys);
    const Field name = is_plain ? item : item["name"];
    UsedSet set{name.required("name a rule set").text(), read_mode(item["mode"]), item};
    const auto same = std::ranges::find(sets, set.name, &UsedSet::name);
    if (same != sets.end() && same->mode != set.mode) {
      item.report("invalid-field", fmt::format("the rule set {} is listed in two modes; keep one", set.name));
    }
    if (name.is_set()) sets.push_back(std::move(set));
  }
  return sets;
}

// Gathers the entries and lookups of a policy's spec, and of the rule sets that it uses.
class RuleGatherer {
 public:
  RuleGatherer(const Field& spec, Policy& policy)
      : policy_(policy),
        workloads_(read_workloads(spec["workloads"])),
        listed_(read_used_sets(spec["use"])),
        params_(spec["params"].keys().empty() ? Json::object() : spec["params"].value()) {}

  void gather(const Field& spec) {
    policy_.workloads = workloads_.kinds;
    policy_.defs = workloads_.defs + text_at(spec.value(), {"defs"});
    add_rules(spec, "", std::nullopt);
    for (const UsedSet& set : listed_) add_rule_set(set);
    if (Result<JsonView> view = JsonView::from(params_)) {
      policy_.params = std::move(*view);
    } else {
      spec["params"].report("invalid-field", view.error().message);
    }
  }

 private:
  void add_rules(const Field& spec, const std::string& rule_set, std::optional<Mode> mode) {
    const std::string text = workloads_.defs + spec["defs"].text();
    const auto defs = text.empty() ? nullptr : std::make_shared<const std::string>(text);
    read_lookups(spec["lookups"], defs, rule_set, policy_.lookups);
    EntryLists lists = read_entry_lists(spec, ListOwner::project_policy);
    for (const ListKind list : all_list_kinds) {
      if (!lists[list]) continue;
      if (!policy_.lists[list]) policy_.lists[list].emplace();
      for (Entry& entry : *lists[list]) {
        entry.defs = defs;
        entry.rule_set = rule_set;
        if (!entry.mode) entry.mode = mode;
        if (!entry.workloads.empty()) append(entry.workloads, workloads_.kinds);
        policy_.lists[list]->push_back(std::move(entry));
      }
    }
  }

  // A set may use other sets. Those get its mode, unless the policy lists them itself.
  void add_rule_set(const UsedSet& used) {
    if (contains(policy_.use, used.name)) return;
    const Document* set = find_rule_set(used.name);
    if (set == nullptr) {
      return used.field.report("invalid-field", fmt::format("there is no rule set {}; the sets are {}",
                                                            json_quoted(used.name), join(rule_set_names(), ", ")));
    }
    policy_.use.push_back(used.name);
    const Field spec = Field(*set, policy_.problems)["spec"];
    for (const std::string& name : spec["use"].texts()) {
      const auto listed = std::ranges::find(listed_, name, &UsedSet::name);
      add_rule_set(listed != listed_.end() ? *listed : UsedSet{name, used.mode, used.field});
    }
    for (const std::string& key : spec["params"].keys()) {
      if (params_[key].is_null()) params_[key] = spec["params"][key].value();
      if (!params_[key].is_null()) continue;
      used.field.report("invalid-field",
                        fmt::format("the rule set {} needs a parameter; set spec.params.{}", used.name, key));
    }
    add_rules(spec, used.name, used.mode);
  }

  Policy& policy_;
  CustomWorkloads workloads_;
  std::vector<UsedSet> listed_;
  Json params_;
};

void report_repeated_lookups(Policy& policy) {
  std::map<std::string_view, const Lookup*> first_of;
  for (const Lookup& lookup : policy.lookups) {
    const auto [first, is_new] = first_of.emplace(lookup.name, &lookup);
    if (is_new) continue;
    const std::string other = lookup.rule_set.empty() ? lookup.field : "the rule set " + lookup.rule_set;
    policy.problems.push_back(
        {"duplicate",
         fmt::format("{}.name: {} has the name {} too; rename it", first->second->field, other, lookup.name),
         first->second->where});
  }
}

}  // namespace

Policy read_policy(const Document& document) {
  Policy policy{.where = document.where};
  const Field root(document, policy.problems);
  root.expect_keys(policy_root_keys);
  policy.name = root["metadata"]["name"].required("name the policy").text();
  policy.namespace_name = root["metadata"]["namespace"].text();

  const Field spec = root["spec"];
  if (spec.is_set()) spec.expect_keys(policy_keys);
  policy.projects = read_project_choice(spec, policy.name);
  policy.mode = read_mode(spec["mode"]).value_or(Mode::enforce);
  policy.allows_adoption = read_allow_or_deny(spec["adoption"], "allow");
  policy.allows_existing_violations = read_allow_or_deny(spec["existingViolations"], "deny");
  RuleGatherer(spec, policy).gather(spec);
  report_repeated_lookups(policy);

  for (const Field& item : spec["exceptions"].items()) {
    if (item.expect_keys(exception_keys)) policy.exceptions.push_back(read_exception(item));
  }
  for (const Field& item : spec["secrets"].items()) {
    if (item.expect_keys(grant_keys)) policy.secrets.push_back(read_grant(item));
  }
  if (policy.projects.selector && !policy.secrets.empty()) {
    spec["secrets"].report(
        "invalid-field",
        "a plugin cannot read an AppProject's labels; grant these in a policy that has no projectSelector");
  }
  return policy;
}

}  // namespace projectgate
