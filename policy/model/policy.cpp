#include "policy/model/policy.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "policy/model/entry_reader.h"
#include "policy/model/glob.h"
#include "policy/model/rule_sets.h"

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
                                    "secrets"sv};
constexpr std::array exception_keys = {"rule"sv,      "project"sv, "group"sv,   "kind"sv,
                                       "namespace"sv, "name"sv,    "expires"sv, "reason"sv};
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

// Adds the entries of a policy's spec, or of a rule set's, with the defs that they were written against.
void add_entries(const Field& spec, const std::string& rule_set, Policy& policy) {
  const std::string text = spec["defs"].text();
  const auto defs = text.empty() ? nullptr : std::make_shared<const std::string>(text);
  EntryLists lists = read_entry_lists(spec, ListOwner::project_policy);
  for (const ListKind list : all_list_kinds) {
    if (!lists[list]) continue;
    if (!policy.lists[list]) policy.lists[list].emplace();
    for (Entry& entry : *lists[list]) {
      entry.defs = defs;
      entry.rule_set = rule_set;
      policy.lists[list]->push_back(std::move(entry));
    }
  }
}

// `request` is the item of the user's `use` list that led here: sets may use other sets.
void add_rule_set(const std::string& name, const Field& request, Json& params, Policy& policy) {
  if (contains(policy.use, name)) return;
  const Document* set = find_rule_set(name);
  if (set == nullptr) {
    return request.report("invalid-field", fmt::format("there is no rule set {}; the sets are {}", json_quoted(name),
                                                       join(rule_set_names(), ", ")));
  }
  policy.use.push_back(name);
  const Field spec = Field(*set, policy.problems)["spec"];
  for (const std::string& used : spec["use"].texts()) add_rule_set(used, request, params, policy);
  for (const std::string& key : spec["params"].keys()) {
    if (params[key].is_null()) params[key] = spec["params"][key].value();
    if (params[key].is_null()) {
      request.report("invalid-field", fmt::format("the rule set {} needs a parameter; set spec.params.{}", name, key));
    }
  }
  add_entries(spec, name, policy);
}

std::vector<std::string> read_covered_projects(const Field& field, const std::string& own_name) {
  if (!field.is_written()) return {own_name};
  std::vector<std::string> globs;
  for (const Field& item : field.items()) globs.push_back(item.required("remove the empty item").glob());
  if (!globs.empty()) return globs;
  if (field.value().empty()) {
    field.report("invalid-field", "names no project; list some, or remove it to mean the policy's own name");
  }
  // A broken policy must still fail the projects that it was meant for.
  return {field.value().is_string() ? text_at(field.value(), {}) : own_name};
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
  policy.projects = read_covered_projects(spec["projects"], policy.name);
  policy.mode = read_mode(spec["mode"]).value_or(Mode::enforce);

  const std::string adoption = spec["adoption"].text("allow");
  policy.allows_adoption = adoption == "allow";
  if (adoption != "allow" && adoption != "deny") spec["adoption"].report("invalid-field", "must be allow or deny");

  policy.defs = text_at(spec.value(), {"defs"});
  add_entries(spec, "", policy);
  Json params = spec["params"].keys().empty() ? Json::object() : spec["params"].value();
  for (const Field& item : spec["use"].items()) add_rule_set(item.text(), item, params, policy);
  if (Result<JsonView> view = JsonView::from(params)) {
    policy.params = std::move(*view);
  } else {
    spec["params"].report("invalid-field", view.error().message);
  }

  for (const Field& item : spec["exceptions"].items()) {
    if (item.expect_keys(exception_keys)) policy.exceptions.push_back(read_exception(item));
  }
  for (const Field& item : spec["secrets"].items()) {
    if (item.expect_keys(grant_keys)) policy.secrets.push_back(read_grant(item));
  }
  return policy;
}

bool covers(const Policy& policy, std::string_view project) {
  return any_glob_matches(policy.projects, project);
}

}  // namespace projectgate
