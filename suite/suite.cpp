#include "suite/suite.h"

#include <nlohmann/json.hpp>

#include <array>
#include <filesystem>

#include "base/text.h"
#include "policy/model/field.h"
#include "policy/model/refuse_problems.h"

namespace projectgate::suite {
namespace {

constexpr std::array<std::string_view, 4> expectation_names = {"allow", "warn", "deny", "error"};
constexpr std::array<std::string_view, 3> selector_keys = {"kind", "namespace", "name"};
constexpr std::string_view invalid = "invalid-field";

// The keys that a suite may set for all its cases, followed by `others`.
std::vector<std::string_view> request_keys_and(std::initializer_list<std::string_view> others) {
  std::vector<std::string_view> keys = {"object", "operation", "project", "namespace",  "app",       "server",
                                        "user",   "groups",    "time",    "serverName", "inventory", "asApplication"};
  keys.insert(keys.end(), others);
  return keys;
}

Document inline_document(const Field& field, const Document& suite) {
  Document part{std::shared_ptr<const Json>(suite.root, &field.value()), field.where()};
  const std::string prefix = field.path() + ".";
  for (auto line = suite.lines.lower_bound(prefix); line != suite.lines.end() && line->first.starts_with(prefix);
       ++line) {
    part.lines.emplace(line->first.substr(prefix.size()), line->second);
  }
  return part;
}

// A mapping is a document of its own; a string names a file or a folder.
std::vector<Document> documents_at(const Field& field, const Document& suite, const ReadOptions& options = {}) {
  if (field.value().is_object()) return {inline_document(field, suite)};
  const std::string name = text_at(field.value(), {});
  if (name.empty()) {
    field.report(invalid, "must be an object, or the path of a file");
    return {};
  }
  const std::string path = std::filesystem::path(suite.where.file).parent_path() / name;
  Result<std::vector<Document>> documents = read_documents({&path, 1}, options);
  if (documents) return std::move(*documents);
  field.report(invalid, describe(documents.error()));
  return {};
}

std::optional<Document> document_at(const Field& field, const Document& suite) {
  if (!field.is_written()) return std::nullopt;
  const std::vector<Document> documents = documents_at(field, suite);
  if (documents.size() == 1) return documents.front();
  field.report(invalid, fmt::format("must be one object, not {}", documents.size()));
  return std::nullopt;
}

// Overrides what `test` has from the suite with what `from` sets.
void read_request(const Field& from, const Document& suite, Case& test) {
  if (from["object"].is_written()) test.objects = documents_at(from["object"], suite);
  test.project = from["project"].text(test.project);
  test.namespace_name = from["namespace"].text(test.namespace_name);
  test.app = from["app"].text(test.app);
  test.server = from["server"].text(test.server);
  test.server_name = from["serverName"].text(test.server_name);
  if (const Field inventory = from["inventory"]; inventory.is_written()) {
    test.inventory.clear();
    const bool is_list = inventory.value().is_array();
    for (const Field& item : is_list ? inventory.items() : std::vector{inventory})
      append(test.inventory, documents_at(item, suite));
  }
  test.as_application = from["asApplication"].boolean(test.as_application);
  test.user = from["user"].text(test.user);
  if (from["groups"].is_set()) test.groups = from["groups"].texts();
  test.operation = parse_operation(from["operation"].text(name_of(test.operation))).value_or(Operation::connect);
  if (from["operation"].is_set() && test.operation == Operation::connect) {
    from["operation"].report(invalid, "must be CREATE, UPDATE or DELETE");
  }
  if (from["time"].is_set()) {
    test.time = parse_timestamp(from["time"].text());
    if (!test.time) from["time"].report(invalid, "must be a date such as 2027-03-01, or an RFC 3339 time");
  }
}

void read_expectation(const Field& from, Case& test) {
  const auto expectation = parse_name<Expectation>(expectation_names, from["expect"].text());
  if (!expectation) from["expect"].report(invalid, "must be allow, warn, deny or error");
  test.expectation = expectation.value_or(Expectation::allow);
  test.message = from["message"].text();
  if (from["rules"].is_written()) {
    const std::vector<std::string> rules = from["rules"].texts();
    test.rules.emplace(rules.begin(), rules.end());
  }
}

Case read_case(const Field& from, const Document& suite, const Case& defaults) {
  Case test = defaults;
  if (!from.expect_keys(request_keys_and({"name", "select", "patch", "old", "expect", "rules", "message"})))
    return test;
  test.where = from.where();
  test.name = from["name"].required("say what the case shows").text();
  read_request(from, suite, test);
  if (const Field select = from["select"]; select.is_written() && select.expect_keys(selector_keys)) {
    test.selector = {select["kind"].glob("*"), select["namespace"].glob("*"), select["name"].glob("*")};
  }
  test.patch = document_at(from["patch"], suite);
  test.old = document_at(from["old"], suite);
  if (test.old) {
    if (from["operation"].is_set() && test.operation != Operation::update) {
      from["old"].report(invalid, "only an UPDATE has an old object");
    }
    test.operation = Operation::update;
  }
  read_expectation(from, test);
  return test;
}

}  // namespace

std::string_view name_of(Expectation expectation) {
  return expectation_names.at(static_cast<std::size_t>(expectation));
}

Result<Suite> read_suite(const Document& document) {
  if (kind_in(document.value()) != "PolicyTest" || api_version_in(document.value()) != "projectgate.dev/v1alpha1") {
    return fail_at(document.where, "not a suite: one has apiVersion: projectgate.dev/v1alpha1 and kind: PolicyTest");
  }
  std::vector<Problem> problems;
  const Field root(document, problems);
  root.expect_keys(request_keys_and({"apiVersion", "kind", "policies", "covers", "cases"}));

  Suite suite;
  suite.where = document.where;
  suite.covers = root["covers"].texts();
  for (const Field& policy : root["policies"].items()) {
    append(suite.policies, documents_at(policy, document, {.field_lines = true}));
  }
  Case defaults;
  read_request(root, document, defaults);
  for (const Field& test : root["cases"].items()) suite.cases.push_back(read_case(test, document, defaults));
  if (suite.cases.empty()) root["cases"].report(invalid, "a suite needs at least one case");
  TRY(refuse_problems(problems));
  return suite;
}

}  // namespace projectgate::suite
