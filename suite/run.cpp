#include "suite/run.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "policy/attribution/identity.h"
#include "policy/decide.h"
#include "policy/model/glob.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"
#include "policy/offline/file_inventory.h"
#include "policy/offline/listed_scopes.h"
#include "policy/offline/manifest.h"

namespace projectgate::suite {
namespace {

Document unlimited_project(const std::string& name, const Location& where) {
  const Json every_kind = {{"group", "*"}, {"kind", "*"}};
  const Json every_destination = {{"server", "*"}, {"namespace", "*"}};
  const Json spec = {{"destinations", Json::array({every_destination})},
                     {"sourceNamespaces", Json::array({"*"})},
                     {"clusterResourceWhitelist", Json::array({every_kind})}};
  return make_document(
      {{"apiVersion", "argoproj.io/v1alpha1"}, {"kind", "AppProject"}, {"metadata", {{"name", name}}}, {"spec", spec}},
      where);
}

bool has_project(const Suite& suite) {
  return std::ranges::any_of(suite.policies, is_app_project, &Document::value);
}

Json patched_object(const Case& test, const Document& original) {
  Json object = original.value();
  if (test.patch) object.merge_patch(test.patch->value());
  return object;
}

// Those that the case names or, with `asApplication`, that its Applications are in before and after.
std::set<std::string> projects_named_by(const Case& test) {
  if (!test.as_application) return {test.project};
  std::set<std::string> names;
  for (const Document& object : test.objects) {
    for (const Json& side : {patched_object(test, object), (test.old ? *test.old : object).value()}) {
      const std::string project = text_at(side, {"spec", "project"});
      if (is_application(side)) names.insert(project.empty() ? "default" : project);
    }
  }
  return names;
}

// A suite without AppProjects tests its ProjectPolicies alone.
std::vector<Document> policy_documents(const Suite& suite) {
  std::vector<Document> documents = suite.policies;
  if (has_project(suite)) return documents;
  std::set<std::string> names;
  for (const Case& test : suite.cases) {
    for (const std::string& name : projects_named_by(test)) {
      if (!name.empty() && names.insert(name).second) documents.push_back(unlimited_project(name, test.where));
    }
  }
  return documents;
}

Result<void> check_covers(const Suite& suite, const ProjectIndex& projects) {
  std::set<std::string> used;
  for (const Policy& policy : projects.policies()) used.insert(policy.use.begin(), policy.use.end());
  for (const std::string& name : suite.covers) {
    if (!used.contains(name)) return fail_at(suite.where, "covers: no policy of the suite uses the rule set {}", name);
  }
  return {};
}

Result<Candidate> candidate_for(const Case& test, const ProjectIndex& index) {
  if (test.as_application) {
    const std::set<std::string> names = projects_named_by(test);
    // Otherwise no rule would run, and `expect: allow` would show nothing.
    if (names.empty() ||
        std::ranges::any_of(names, [&](const std::string& name) { return index.find(name) != nullptr; })) {
      return Candidate();
    }
    return fail_at(test.where, "the suite's policies hold no AppProject {}", join(names, " or "));
  }
  std::string project = test.project;
  if (project.empty()) {
    if (index.projects().size() != 1) return fail_at(test.where, "set project, in the case or for the whole suite");
    project = index.projects().begin()->first;
  }
  if (index.find(project) == nullptr) return fail_at(test.where, "the suite's policies hold no AppProject {}", project);
  return Candidate{.project = project, .app = test.app, .cluster = {test.server, test.server_name}};
}

// By the namespace that the object gets. One that it names also selects it, even if its kind has none.
bool is_selected(const Case& test, const Json& object, const RequestBuilder& builder) {
  const std::string written = namespace_in(object).empty() ? test.namespace_name : namespace_in(object);
  return (!test.as_application || is_application(object)) && name_glob_matches(test.selector.kind, kind_in(object)) &&
         name_glob_matches(test.selector.name, name_in(object)) &&
         (name_glob_matches(test.selector.namespace_name, builder.namespace_of(object)) ||
          name_glob_matches(test.selector.namespace_name, written));
}

Result<Request> request_for(const Case& test, const Document& original, const Json& object,
                            const RequestBuilder& builder) {
  const Json& old = (test.old ? *test.old : original).value();
  Request request = TRY(located_at(original.where, builder.build(test.operation, object, &old)));
  if (test.time) request.time = *test.time;
  return request;
}

Expectation classify(const Verdict& verdict) {
  if (std::ranges::count(verdict.findings, Outcome::error, &Finding::outcome) > 0) return Expectation::error;
  if (!verdict.allowed) return Expectation::deny;
  return verdict.findings.empty() ? Expectation::allow : Expectation::warn;
}

std::string bracketed(const std::set<std::string>& rules) {
  return "[" + join(rules, ", ") + "]";
}

// How the verdict differs from what the case expects, or "".
std::string mismatch(const Case& test, const Verdict& verdict) {
  const Expectation actual = classify(verdict);
  if (actual != test.expectation) return fmt::format("expected {}, got {}", name_of(test.expectation), name_of(actual));
  std::set<std::string> rules;
  bool has_message = test.message.empty();
  for (const Finding& finding : verdict.findings) {
    rules.insert(finding.rule);
    has_message = has_message || has_text(finding.message, test.message);
  }
  if (test.rules && *test.rules != rules) {
    return fmt::format("expected the rules {}, got {}", bracketed(*test.rules), bracketed(rules));
  }
  return has_message ? "" : fmt::format("no message contains {}", json_quoted(test.message));
}

Result<CaseResult> run_case(const Case& test, Snapshot snapshot, RequestBuilder builder, Coverage& coverage) {
  Candidate candidate = TRY(candidate_for(test, *snapshot.projects));
  builder.default_namespace =
      test.as_application && test.namespace_name.empty() ? snapshot.options.argocd_namespace : test.namespace_name;
  builder.actor = complete_actor({test.user}, Role::controller, snapshot.options.argocd_namespace);
  if (test.groups) builder.actor.groups = *test.groups;

  // The objects of a file that the case does not select stand beside those that it does, as in `check`.
  std::vector<Request> requests;
  std::vector<std::size_t> selected;
  for (const Document& object : test.objects) {
    const Json patched = patched_object(test, object);
    TRY(assume_scope(patched, candidate.project, snapshot, builder.scopes));
    if (is_selected(test, object.value(), builder)) {
      selected.push_back(requests.size());
      requests.push_back(TRY(request_for(test, object, patched, builder)));
    } else if (auto beside = builder.build(Operation::create, object.value())) {
      requests.push_back(std::move(*beside));
    }
  }
  std::vector<JsonView> inventory = TRY(read_inventory(test.inventory, builder));
  for (const Request& request : requests) {
    // An Application's write has no candidate to hold an overlay.
    if (test.as_application && request.key().is("argoproj.io", "Application") && !request.object.is_null()) {
      inventory.push_back(request.object);
    }
  }
  candidate.overlay = use_inventory(std::move(inventory), requests, snapshot);

  const Attribution attribution =
      test.as_application ? Attribution{.kind = Attribution::Kind::application} : attributed_to(candidate);
  CaseResult result{test.name, test.where, {}};
  for (const std::size_t index : selected) {
    const Request& request = requests[index];
    const Verdict verdict = decide(request, attribution, snapshot);
    coverage.record(verdict);
    const std::string difference = mismatch(test, verdict);
    if (difference.empty()) continue;
    result.failures.push_back(fmt::format("{}: {}", describe(request), difference));
    for (const Finding& finding : verdict.findings) result.failures.push_back("  " + describe(finding));
  }
  if (selected.empty()) result.failures.emplace_back("the case matches no object; check its object and select fields");
  return result;
}

}  // namespace

Result<Snapshot> load_policies(const Suite& suite, const std::shared_ptr<RuleEngine>& engine) {
  Snapshot snapshot = TRY(make_snapshot(policy_documents(suite), {.argocd_namespace = ""}, engine));
  TRY(refuse_problems(snapshot.projects->problems()));
  // Otherwise a wrong path would leave only the stand-in project, and every case that expects `allow` would pass.
  if (snapshot.projects->policies().empty() && !has_project(suite)) {
    return fail_at(suite.where, "policies: holds no AppProject or ProjectPolicy; list the files to test");
  }
  TRY(check_covers(suite, *snapshot.projects));
  return snapshot;
}

Result<std::vector<CaseResult>> run_suite(const Suite& suite, const Snapshot& snapshot, bool as_written,
                                          Coverage& coverage) {
  RequestBuilder builder{.scopes = *snapshot.scopes, .defaults = snapshot.defaults, .applies_defaults = !as_written};
  for (const Case& test : suite.cases) {
    for (const Document& object : test.objects) builder.learn(object.value());
  }
  // A kind that one case has is known to those that show what happens without it.
  for (const Case& test : suite.cases) TRY(read_inventory(test.inventory, builder));
  TRY(refuse_problems(unknown_lookups(snapshot, "", builder.scopes)));
  coverage.expect(*snapshot.projects, suite.covers);
  std::vector<CaseResult> results;
  results.reserve(suite.cases.size());
  for (const Case& test : suite.cases) results.push_back(TRY(run_case(test, snapshot, builder, coverage)));
  return results;
}

}  // namespace projectgate::suite
