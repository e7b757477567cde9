#include "webhook/policy_review.h"

#include <nlohmann/json.hpp>

#include <set>

#include "base/text.h"
#include "lint/lint.h"
#include "live/cluster_snapshot.h"
#include "live/index_log.h"
#include "secrets/application_references.h"
#include "webhook/lookup_review.h"

namespace projectgate::webhook {
namespace {

// The API server cuts all warnings short once they pass 4 KiB together.
constexpr std::size_t most_policy_warnings = 20;

bool is_of(const Request& request, const kube::Resource& resource) {
  return request.key().is(resource.group, resource.kind);
}

Project project_in(const JsonView& object) {
  return read_project(live::document_of(kube::resources::app_projects, object));
}

Policy policy_in(const JsonView& object) {
  return read_policy(live::document_of(kube::resources::project_policies, object));
}

// Finalizers, status, labels and the like.
bool is_bookkeeping(const Request& request) {
  if (request.operation != Operation::update) return false;
  const auto marker = [](const JsonView& object) { return object["metadata"]["annotations"][inline_rules_annotation]; };
  for (const auto& [key, value] : request.object.members()) {
    if (key != "metadata" && key != "status" && value != request.old_object[key]) return false;
  }
  return request.object["spec"] == request.old_object["spec"] && marker(request.object) == marker(request.old_object);
}

// Compiles the one object by itself.
std::vector<Problem> problems_of(const Request& request, const JsonView& object,
                                 const std::shared_ptr<RuleEngine>& engine) {
  if (object.is_null()) return {};
  if (is_of(request, kube::resources::app_projects))
    return ProjectIndex({project_in(object)}, {}, {}, engine).problems();
  return ProjectIndex({}, {policy_in(object)}, {}, engine).problems();
}

// A problem is still the same one after the entries above it were added to or removed.
std::string without_positions(std::string message) {
  for (auto open = message.find('['); open != std::string::npos; open = message.find('[', open + 1)) {
    message.erase(open + 1, message.find_first_not_of("0123456789", open + 1) - open - 1);
  }
  return message;
}

Objections compile_objections(const Request& request, const std::shared_ptr<RuleEngine>& engine) {
  const std::vector<Problem> problems = problems_of(request, request.object, engine);
  if (problems.empty()) return {};
  std::multiset<std::string> known;
  for (const Problem& old : problems_of(request, request.old_object, engine))
    known.insert(without_positions(old.message));
  Objections objections;
  for (const Problem& problem : problems) {
    const bool is_new = known.extract(without_positions(problem.message)).empty();
    (is_new ? objections.refusals : objections.warnings).push_back(problem.message);
  }
  return objections;
}

lint::Surroundings surroundings_of(const GateOptions& options) {
  lint::Surroundings surroundings = {.argocd_namespace = options.argocd_namespace};
  if (!options.own_namespace.empty()) surroundings.own_namespace = options.own_namespace;
  return surroundings;
}

void add_lint_warnings(const std::vector<lint::Diagnostic>& problems, Objections& objections) {
  for (const lint::Diagnostic& problem : problems) {
    objections.warnings.push_back(fmt::format("{} [{}]", problem.message, problem.code));
  }
}

Objections project_objections(const Request& request, const Snapshot& snapshot) {
  if (request.namespace_name != snapshot.options.argocd_namespace) return {};  // another Argo CD's
  const Project project = project_in(request.object);
  const bool strips_rules =
      !request.old_object.is_null() && has_inline_rules(project_in(request.old_object)) && !has_inline_rules(project);
  if (strips_rules && project.inline_rules_required) {
    return {
        {fmt::format("this update drops the inline rules, which the annotation {} requires. Argo CD's UI and CLI drop "
                     "them: edit the manifest instead, or remove the annotation to do without them",
                     inline_rules_annotation)}};
  }
  Objections objections = compile_objections(request, snapshot.projects->shared_engine());
  if (strips_rules) objections.warnings.emplace_back("this update drops the project's inline rules");
  append(objections.warnings, live::impersonation_warnings(project, snapshot.options));
  lint::Surroundings surroundings = surroundings_of(snapshot.options);
  surroundings.policies = snapshot.projects->policies_covering(project);
  add_lint_warnings(lint::lint_project(project, surroundings), objections);
  return objections;
}

Objections policy_objections(const Request& request, const Snapshot& snapshot,
                             const std::optional<kube::Client>& cluster) {
  const std::string& home = snapshot.options.argocd_namespace;
  if (request.namespace_name != home) {
    return {.warnings = {fmt::format("a ProjectPolicy has no effect outside Argo CD's namespace, {}", home)}};
  }
  Objections objections = compile_objections(request, snapshot.projects->shared_engine());
  const Policy policy = policy_in(request.object);
  if (cluster && objections.refusals.empty()) {
    const Policy before = request.old_object.is_null() ? Policy() : policy_in(request.old_object);
    Objections to_lookups = lookup_objections(policy, before.lookups, *cluster);
    objections.refusals = std::move(to_lookups.refusals);
    append(objections.warnings, to_lookups.warnings);
  }
  const std::vector<std::string> covered = snapshot.projects->covered_by(policy);
  lint::Surroundings surroundings = surroundings_of(snapshot.options);
  surroundings.projects = covered;
  add_lint_warnings(lint::lint_policy(policy, surroundings), objections);
  return objections;
}

// All that decides whether an Application's references are granted.
std::string reference_claims(const Json& application, const std::string& argocd_namespace) {
  const auto references = secrets::references_of(application, argocd_namespace);
  if (!references) return references.error().message;
  std::string claims = text_at(application, {"spec", "project"});
  for (const secrets::FieldReference& found : *references) claims += "\n" + describe(found.reference);
  return claims;
}

Objections application_objections(const Request& request, const Snapshot& snapshot) {
  const Json application = request.object.to_json();
  const Result<void> granted = secrets::authorise_application(application, snapshot);
  if (granted) return {};
  // After a grant is withdrawn, plugin-env refuses the reference, and the rest of the Application stays editable.
  const std::string& home = snapshot.options.argocd_namespace;
  if (!request.old_object.is_null() &&
      reference_claims(application, home) == reference_claims(request.old_object.to_json(), home)) {
    return {.warnings = {granted.error().message}};
  }
  return {.refusals = {granted.error().message}};
}

Answer answer_with(Objections objections, bool warn_only) {
  std::vector<std::string>& refusals = objections.refusals;
  std::vector<std::string>& warnings = objections.warnings;
  if (warn_only) {
    for (std::string& refusal : refusals) refusal.insert(0, "would be refused: ");
    warnings.insert(warnings.begin(), refusals.begin(), refusals.end());
    refusals.clear();
  }
  if (warnings.size() > most_policy_warnings) {
    const std::size_t more = warnings.size() - most_policy_warnings;
    warnings.resize(most_policy_warnings);
    warnings.push_back(fmt::format("and {} more; `projectgate lint` shows them all", more));
  }
  return {.allowed = refusals.empty(), .message = join(refusals, "; "), .warnings = std::move(warnings)};
}

}  // namespace

Answer review_policy(const Request& request, const Snapshot& snapshot, const std::optional<kube::Client>& cluster) {
  const bool writes = request.operation == Operation::create || request.operation == Operation::update;
  const bool is_going = !request.old_object["metadata"]["deletionTimestamp"].is_null();
  if (!writes || !request.subresource.empty() || is_going || is_bookkeeping(request)) return {};

  if (is_of(request, kube::resources::project_policies)) {
    // Even a first roll-out gains nothing from a policy that cannot work.
    return answer_with(policy_objections(request, snapshot, cluster), false);
  }
  if (is_of(request, kube::resources::app_projects)) {
    return answer_with(project_objections(request, snapshot), snapshot.options.warn_only);
  }
  if (is_of(request, kube::resources::applications)) {
    return answer_with(application_objections(request, snapshot), snapshot.options.warn_only);
  }
  return {};
}

}  // namespace projectgate::webhook
