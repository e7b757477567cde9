// A snapshot that is revised edit by edit must be the one that a fresh load gives.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <random>

#include "base/ranges.h"
#include "base/text.h"
#include "policy/snapshot.h"

namespace projectgate::revision_test {

using Documents = std::map<std::string, Document>;  // by kind, then name

// A rule is told by its address, since one engine compiles a text once.
std::string text_of(const EntryLists& lists) {
  std::string text;
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : lists.entries(list)) text += fmt::format(" {}={}", entry.field, entry.kind);
  }
  lists.for_each_validation([&](const Entry&, const Validation& validation) {
    text += fmt::format(" {}@{}", validation.field, static_cast<const void*>(validation.rule.get()));
  });
  return text;
}

std::string id_of(const SharedSource& source) {
  return source ? source->id : "none";
}

std::string text_of(const Policy& policy) {
  return fmt::format("{}{} {} {}", policy.name, text_of(policy.lists), join(policy.problems, ";", &Problem::message),
                     join(policy.lookups, ";", [](const Lookup& lookup) { return id_of(lookup.source); }));
}

std::string text_of(const GovernedProject& governed) {
  const Project& project = governed.project;
  return fmt::format("{}{} {} {}", project.manifest, text_of(project.lists),
                     join(project.problems, ";", &Problem::message),
                     join(governed.policies, ";", [](const Policy* policy) { return text_of(*policy); }));
}

std::string text_of(const ProjectIndex& index) {
  return fmt::format("{}\n{}\n{}\n{}\n{} {}",
                     join(index.projects(), "\n", [](const auto& named) { return text_of(named.second); }),
                     join(index.policies(), "\n", [](const Policy& policy) { return text_of(policy); }),
                     join(index.problems(), "\n", [](const Problem& each) { return each.where.file + each.message; }),
                     join(index.cluster_sources(), "\n", id_of), id_of(index.context_sources().namespaces),
                     id_of(index.context_sources().applications));
}

class Generator {
 public:
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }
  bool one_in(unsigned count) { return random_() % count == 0; }

  std::string name() { return pick({"a", "ab", "abc", "b", "ba", "global"}); }

  Document project(const std::string& name) {
    const std::string labels = pick({"{}", "{tier: low}", "{tier: high}"});
    const std::string kind = pick({"Pod", "Secret", "'['"});
    return parsed(name, fmt::format("{{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {{name: {}, "
                                    "labels: {}}}, spec: {{namespaceResourceBlacklist: [{}]}}}}",
                                    name, labels, entry(kind, one_in(3) ? rule() : "true")));
  }

  Document policy(const std::string& name) {
    const std::string choice =
        pick({"", "projects: [ab],", "projects: ['a*', ab, 'a?'],", "projects: ['*', '!b*'],", "projects: ['[ab]a'],",
              "projectSelector: {matchLabels: {tier: low}},", "projects: [none],", "unknown: 1,"});
    const std::string lookup = pick({"kind: ConfigMap", "kind: Service", "kind: Service, key: .metadata.name"});
    return parsed(name, fmt::format("{{apiVersion: projectgate.dev/v1alpha1, kind: ProjectPolicy, metadata: {{name: "
                                    "{}}}, spec: {{{} lookups: [{{name: all, group: '', {}}}], require: [{}]}}}}",
                                    name, choice, lookup, entry("Pod", rule())));
  }

  Document settings() {
    const std::string globals = pick(
        {"[]", "[{projectName: global, labelSelector: {}}]",
         "[{projectName: b, labelSelector: {matchLabels: {tier: low}}}, {projectName: global, labelSelector: {}}]"});
    return parsed("argocd-cm", fmt::format("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: argocd-cm}}, "
                                           "data: {{globalProjects: '{}'}}}}",
                                           globals));
  }

  static constexpr std::array rules = {"true",
                                       "",
                                       "$lookups.all == []",
                                       "any($lookups.all[]; .data)",
                                       "$namespaceObject.metadata.labels.a == 1",
                                       "$namespaceObject.metadata.labels.b == 1",
                                       "$application.spec.project == $namespaceObject.metadata.labels.a",
                                       "$application.metadata.name == 1"};

 private:
  std::string rule() { return rules.at(random_() % rules.size()); }
  static std::string entry(const std::string& kind, const std::string& jq) {
    return fmt::format("{{group: '', kind: {}, validation: [{{jq: '{}'}}]}}", kind, jq);
  }
  static Document parsed(const std::string& name, const std::string& text) {
    return parse_documents(text, name).value().at(0);
  }

  std::mt19937 random_{11};
};

void check_links(const ProjectIndex& index) {
  for (const Policy& policy : index.policies()) {
    std::vector<std::string> covered;
    for (const auto& [name, governed] : index.projects()) {
      REQUIRE(contains(governed.policies, &policy) == covers(policy, governed.project));
      if (covers(policy, governed.project)) covered.push_back(name);
    }
    REQUIRE(index.covered_by(policy) == covered);
  }
}

void check_changes_are_told(const ProjectIndex& before, const ProjectIndex& after) {
  for (const auto& [name, governed] : after.projects()) {
    const GovernedProject* was = before.find(name);
    if (was == nullptr || text_of(*was) != text_of(governed)) {
      REQUIRE(contains(after.projects_changed_since(before), name));
    }
  }
  for (const Policy& policy : after.policies()) {
    const Policy* was = before.find_policy(policy.name);
    const bool is_same = was == &policy && before.covered_by(policy) == after.covered_by(policy);
    REQUIRE(after.policies_changed_since(before).contains(policy.name) != is_same);
  }
}

TEST_CASE("a revised snapshot is what a fresh load gives, and the earlier ones do not change") {
  const auto engine = std::make_shared<RuleEngine>(1);
  // Held throughout, so that each is compiled once.
  std::vector<RuleSource> sources = {{".metadata.name"}};
  for (const char* jq : Generator::rules) sources.push_back({jq});
  const std::vector<Rule> held = engine->compile(sources);

  Generator generate;
  Documents all = {{"settings", generate.settings()}};
  auto index = std::make_shared<const ProjectIndex>(engine);
  std::vector<std::pair<std::shared_ptr<const ProjectIndex>, std::string>> versions;
  for (int step = 0; step < 200; ++step) {
    CAPTURE(step);
    Revision revision{*index};
    std::vector<Document> changed;
    std::set<std::string> edited;
    do {
      const bool is_project = generate.one_in(2);
      const std::string name = generate.name();
      const std::string key = (is_project ? "AppProject/" : "ProjectPolicy/") + name;
      if (!edited.insert(key).second) continue;
      if (generate.one_in(4)) {
        all.erase(key);
        (is_project ? revision.removed_projects : revision.removed_policies).push_back(name);
      } else {
        changed.push_back(all[key] = is_project ? generate.project(name) : generate.policy(name));
      }
    } while (generate.one_in(2));
    if (generate.one_in(8)) all["settings"] = generate.settings();
    changed.push_back(all.at("settings"));

    std::vector<Document> everything;
    for (const auto& [key, document] : all) everything.push_back(document);
    const std::string fresh = text_of(*make_snapshot(everything, {}, engine).value().projects);
    const auto revised = make_snapshot(changed, {}, engine, &revision).value().projects;
    REQUIRE(text_of(*revised) == fresh);
    check_links(*revised);
    check_changes_are_told(*index, *revised);
    index = revised;
    if (step % 5 == 0) versions.emplace_back(index, fresh);
  }
  for (const auto& [version, text] : versions) CHECK(text_of(*version) == text);
}

TEST_CASE("an edit of one project's policy leaves the other projects as they are") {
  const auto engine = std::make_shared<RuleEngine>(1);
  const auto own_policy = [](const std::string& name) {
    return Policy{.name = name, .projects = {.included = {name}}};
  };
  ProjectChanges fleet;
  for (int number = 0; number < 200; ++number) {
    fleet.projects.push_back({.name = fmt::format("team-{}", number)});
    fleet.policies.push_back(own_policy(fleet.projects.back().name));
  }
  const ProjectIndex before = ProjectIndex(engine).revised(std::move(fleet), {});
  const ProjectIndex after = before.revised({.policies = {own_policy("team-1")}}, {});
  CHECK(after.projects_changed_since(before) == std::vector<std::string>{"team-1"});
  CHECK(after.policies_changed_since(before) == std::set<std::string>{"team-1"});
}

TEST_CASE("a rule that admission has just compiled is still there when the watch delivers it") {
  RuleEngine engine(1);
  const std::array sources = {RuleSource{"1 < 2"}};
  const std::weak_ptr<const CompiledRule> admitted = engine.compile(sources).at(0);
  const Rule delivered = engine.compile(sources).at(0);
  CHECK(delivered == admitted.lock());
}

}  // namespace projectgate::revision_test
