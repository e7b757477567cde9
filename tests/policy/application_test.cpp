#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>

#include "policy/applications/application_index.h"
#include "tests/policy/attribution_cases.h"

namespace projectgate::application_test {

TEST_CASE("tracking ids parse as Argo CD writes them") {
  const TrackingId role{"team-a_web", "rbac.authorization.k8s.io", "Role", "team-a", "system:web:reader"};
  CHECK(parse_tracking_id("team-a_web:rbac.authorization.k8s.io/Role:team-a/system:web:reader") == role);
  CHECK(parse_tracking_id(format_tracking_id(role)) == role);
  CHECK(parse_tracking_id("web:/Pod:/") == TrackingId{"web", "", "Pod", "", ""});
  for (const char* text : {"", "web", "web:/Pod", "web:Pod:a/b", "web:/Pod:b", "web:a/b/Pod:a/b", "web:/Pod:a/b/c"}) {
    INFO(text);
    CHECK_FALSE(parse_tracking_id(text));
  }
}

std::string state_of(const std::string& fields, const std::string& status, const std::string& spec) {
  const std::string compared = "sync: {revision: r1, comparedTo: {source: {path: a}, destination: {namespace: one}}}";
  const Application application = read_application(attribution_cases::view_of(
      fmt::format("{{metadata: {{resourceVersion: '1'}}, spec: {{{}}}, status: {{{}, {}}}, {}}}", spec,
                  status.starts_with("sync:") ? "health: {}" : compared, status, fields)));
  if (!application.sync) return "idle";
  return application.sync->stale_list ? "stale" : "fresh";
}

// clang-format off
TEST_CASE("a list is stale unless it was made from what the operation applies") {
  struct Row {
    std::string name;
    std::string fields;
    std::string status;
    std::string expected;
    std::string spec = "source: {path: a}, destination: {namespace: one}";
  };
  const std::string asks_r1 = "operation: {sync: {revision: r1}}";
  const std::string running = "operationState: {phase: Running, operation: {sync: {revision: main}}, ";
  const std::string two_sources = "sync: {revisions: [r1, r2], comparedTo: {sources: [{path: a}, {path: b}]}}";
  const std::vector<Row> rows = {
      {"no operation", "", "operationState: {phase: Succeeded}", "idle"},
      {"the compared revision", asks_r1, "", "fresh"},
      {"another revision", "operation: {sync: {revision: r2}}", "", "stale"},
      {"no revision", "operation: {sync: {}}", "", "stale"},
      {"another source", "operation: {sync: {revision: r1, source: {path: b}}}", "", "stale"},
      {"a changed source", asks_r1, "", "stale", "source: {path: b}, destination: {namespace: one}"},
      {"a changed destination", asks_r1, "", "stale", "source: {path: a}, destination: {namespace: two}"},
      {"a failed comparison", asks_r1, "conditions: [{type: ComparisonError}]", "stale"},
      {"resolved since", asks_r1, running + "syncResult: {revision: r1, source: {path: a}}}", "fresh"},
      {"a source changed back", asks_r1, running + "syncResult: {revision: r1, source: {path: b}}}", "stale"},
      {"an operation swapped", asks_r1, running + "}", "stale"},
      {"an operation removed", "", running + "}", "stale"},
      {"waiting to retry", asks_r1, running + "finishedAt: '2026-01-01T00:00:00Z'}", "idle"},
      {"the compared revisions", "operation: {sync: {revisions: [r1, r2]}}", two_sources, "fresh", "sources: [{path: a}, {path: b}]"},
      {"other revisions", "operation: {sync: {revisions: [r1, r3]}}", two_sources, "stale", "sources: [{path: a}, {path: b}]"},
  };
  for (const Row& row : rows) {
    INFO(row.name);
    CHECK(state_of(row.fields, row.status, row.spec) == row.expected);
  }
}
// clang-format on

using Model = std::map<std::string, Application>;

ObjectKey config_map(const std::string& name) {
  return {"", "ConfigMap", "shared", name};
}

template <typename Keep>
std::vector<std::string> names_in(const Model& model, Keep keep) {
  std::vector<std::string> names;
  for (const auto& [name, application] : model) {
    if (keep(application)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> names_of(std::span<const Application* const> applications) {
  std::vector<std::string> names;
  for (const Application* application : applications) names.push_back(application->name);
  return names;
}

void check_agreement(const ApplicationIndex& index, const Model& model) {
  CHECK(names_of(index.all()) == names_in(model, [](const Application&) { return true; }));
  CHECK(names_of(index.syncing()) == names_in(model, [](const Application& each) { return each.sync.has_value(); }));
  for (int number = 0; number < 6; ++number) {
    const std::string name = std::to_string(number);
    CHECK(names_of(index.listing(config_map(name))) ==
          names_in(model, [&](const Application& each) { return each.lists(hash_of(config_map(name))); }));
    CHECK(names_of(index.destined_for(name)) ==
          names_in(model, [&](const Application& each) { return each.destination_namespace == name; }));
    const Application* found = index.find("argocd", name);
    CHECK((found == nullptr ? !model.contains(name) : *found == model.at(name)));
  }
}

TEST_CASE("the index agrees with a plain map, and its earlier copies do not change") {
  std::mt19937 random(7);
  const auto pick = [&] { return std::to_string(random() % 6); };
  std::vector<std::pair<ApplicationIndex, Model>> versions(1);
  for (int step = 0; step < 200; ++step) {
    auto [index, model] = versions.back();
    Application application{.name = pick(), .namespace_name = "argocd", .destination_namespace = pick()};
    const std::set<ObjectHash> listed = {hash_of(config_map(pick())), hash_of(config_map(pick()))};
    application.listed.assign(listed.begin(), listed.end());
    if (random() % 2 == 0) application.sync = Sync{};
    if (random() % 5 == 0) {
      std::vector<Application> list;
      model.erase(pick());
      for (const auto& [name, known] : model) list.push_back(known);
      std::shuffle(list.begin(), list.end(), random);
      list.push_back(model[application.name] = application);
      if (random() % 2 == 0) index = {};
      index.assign(std::move(list));
    } else if (random() % 4 == 0) {
      index.erase("argocd", application.name);
      model.erase(application.name);
    } else {
      CHECK(index.put(application) == (model[application.name] != application));
      CHECK_FALSE(index.put(application));
      model[application.name] = application;
    }
    versions.emplace_back(std::move(index), std::move(model));
  }
  for (const auto& [index, model] : versions) check_agreement(index, model);
}

TEST_CASE("a sync is abandoned also if only a new list shows that its Application is gone") {
  ApplicationIndex index;
  index.assign({{.name = "idle"}, {.name = "busy", .sync = Sync{}}});
  index.assign({{.name = "busy", .sync = Sync{}}});
  CHECK_FALSE(index.last_abandoned_sync());
  index.assign({});
  CHECK(index.last_abandoned_sync());
}

}  // namespace projectgate::application_test
