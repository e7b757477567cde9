#include "cli/flags/request_flags.h"

#include <set>

#include "base/text.h"
#include "cli/output/terminal.h"
#include "policy/applications/tracking_id.h"
#include "policy/decide.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"
#include "policy/offline/export.h"
#include "policy/offline/file_inventory.h"
#include "policy/offline/manifest_requests.h"
#include "policy/offline/unapplied.h"

namespace projectgate::cli {
namespace {

void warn_of_choices_that_leave_no_project(const ProjectIndex& index) {
  for (const Policy& policy : index.policies()) {
    const ProjectChoice& choice = policy.projects;
    const auto is_covered = [&](const auto& each) { return contains(each.second.policies, &policy); };
    if ((!choice.selector && choice.excluded.empty()) || std::ranges::any_of(index.projects(), is_covered)) continue;
    print_warning(describe(Error{fmt::format("{}: leaves none of the AppProjects of -p, so the ProjectPolicy {} judges "
                                             "nothing; correct it, or add its projects",
                                             choice.selector ? "spec.projectSelector" : "spec.projects", policy.name),
                                 choice.where}));
  }
}

// An Application that no rule could judge must not read as one that passed.
void note_gaps_of_applications(const Target& target, std::span<const Request> requests, const Snapshot& snapshot) {
  std::set<std::string> gaps;
  for (const Request& request : requests) {
    const Application application = read_application(request.subject());
    const GovernedProject* governed = snapshot.projects->find(application.project);
    if (governed == nullptr) {
      gaps.insert(fmt::format("the files of -p hold no AppProject named {}, so none of its rules are applied",
                              application.project));
    } else if (!is_in_source_namespace(application, snapshot)) {
      gaps.insert(
          fmt::format("the project {} does not judge Applications in {}, which is not among its sourceNamespaces",
                      application.project, application.namespace_name));
    } else if (target.inventory_paths.empty() && application_rules_read_cluster(*governed)) {
      gaps.insert(
          "lookups and $namespaceObject see only these Applications; pass --inventory with the cluster's objects");
    }
  }
  for (const std::string& gap : gaps) print_note(gap);
}

}  // namespace

void add_actor_flags(Command& command, Actor& actor) {
  command.flag("--user", actor.user, "What rules see as $user; by default, the account that Argo CD would write as");
  command.flag("--group", actor.groups, "One of $groups; by default, those of a ServiceAccount if the user is one");
}

void add_argocd_namespace_flag(Command& command, std::string& argocd_namespace) {
  command.flag("--argocd-namespace", argocd_namespace,
               "Argo CD's namespace; by default, that of any AppProjects read from files, or argocd");
}

void add_no_defaults_flag(Command& command, bool& as_written) {
  command.flag("--no-defaults", as_written, "Judge objects as they are written, without the API server's defaults");
}

void add_inventory_flag(Command& command, std::vector<std::string>& paths) {
  command.flag("--inventory", paths,
               "File or folder of the cluster's objects, for lookups and $namespaceObject; repeats");
}

Result<std::vector<Document>> read_inventory_files(std::span<const std::string> paths) {
  std::vector<Document> objects = TRY(read_documents(paths));
  if (!paths.empty() && objects.empty()) print_note("--inventory holds no object, so the cluster is taken to be empty");
  return objects;
}

void add_target_flags(Command& command, RequestFlags& flags) {
  Target& target = flags.target;
  command.flag("-p,--policy", flags.policy_paths,
               "File or folder of AppProjects, ProjectPolicies and Applications; repeats");
  command.flag("--project", target.project, "The project; needed if the files hold several");
  command.flag("-n,--namespace", target.namespace_name, "The destination namespace, for objects that name none");
  command.flag("--app", target.app, "The Application; if the files hold it, it gives the project and the destination");
  command.flag("--server", target.cluster.server,
               "The destination cluster's URL; by default, any that the project names");
  command.flag("--server-name", target.cluster.name, "The destination cluster's name");
  add_actor_flags(command, target.actor);
  add_no_defaults_flag(command, target.as_written);
  add_inventory_flag(command, target.inventory_paths);
}

void add_as_application_flag(Command& command, RequestFlags& flags) {
  command.flag("--as-application", flags.as_applications,
               "Judge each Application by the `applications` rules of its own project, whoever writes it");
}

void add_request_flags(Command& command, RequestFlags& flags) {
  add_target_flags(command, flags);
  add_argocd_namespace_flag(command, flags.argocd_namespace);
  command.flag("--operation", flags.operation, "By default CREATE, or UPDATE for an object that is in --old")
      .one_of({"CREATE", "UPDATE", "DELETE"});
  command.flag("--old", flags.old_path, "File or folder of the objects as they are now");
  command.flag("--exclude", flags.excluded,
               "Glob of the manifest files to leave out, as in directory.exclude; repeats");
}

Result<Snapshot> load_policies(const std::vector<std::string>& paths, GateOptions options,
                               std::vector<Document>* documents) {
  if (paths.empty()) return fail("no policy is given; pass -p with a file or folder that holds the AppProject");
  std::vector<Document> read = TRY(read_documents(paths, {.field_lines = true}));
  Snapshot snapshot = TRY(make_snapshot(read, std::move(options), std::make_shared<RuleEngine>()));
  TRY(refuse_problems(snapshot.projects->problems()));
  if (documents != nullptr) *documents = std::move(read);
  print_warnings(snapshot.misplaced);
  for (const auto& [name, governed] : snapshot.projects->projects())
    print_warnings(inline_rule_warnings(governed.project));
  return snapshot;
}

Result<Manifests> load_manifests(std::span<const std::string> paths, std::span<const std::string> excluded,
                                 const ReadOptions& options) {
  Manifests manifests = TRY(read_manifests(paths, excluded, options));
  for (const Error& file : manifests.passed_over) print_note(describe(file));
  return manifests;
}

Result<Manifests> load_judged_manifests(const RequestFlags& flags, std::span<const std::string> paths,
                                        const ReadOptions& options) {
  Manifests read = TRY(load_manifests(paths, flags.excluded, options));
  std::vector<Document>& manifests = read.documents;
  if (!flags.as_applications || manifests.empty()) return read;
  std::set<std::string> kinds;
  std::erase_if(manifests, [&](const Document& manifest) {
    if (is_application(manifest.value())) return false;
    const Json& object = manifest.value();
    kinds.insert(qualified_kind(std::string(group_of(api_version_in(object))), kind_in(object)));
    return true;
  });
  const std::string others = shortened(join(kinds, ", "), 300);
  if (manifests.empty()) return fail("--as-application: the input holds no Application, only {}", printable(others));
  if (!kinds.empty()) print_note("--as-application passes over the objects of other kinds: " + others);
  return read;
}

Result<Candidate> choose_writer(const RequestFlags& flags, const Snapshot& snapshot) {
  const ProjectIndex& index = *snapshot.projects;
  // Without any AppProject, this fails and says so.
  if (flags.as_applications && !index.projects().empty()) {
    warn_of_choices_that_leave_no_project(index);
    if (!flags.target.project.empty() || !flags.target.app.empty()) {
      print_note("with --as-application, each Application names its own project; --project and --app have no effect");
    }
    return Candidate();
  }
  Candidate candidate = TRY(choose_candidate(flags.target, snapshot));
  warn_of_choices_that_leave_no_project(index);
  if (!index.policies().empty() && index.find(candidate.project)->policies.empty()) {
    print_note(
        fmt::format("none of the ProjectPolicies covers the project {}; see their spec.projects", candidate.project));
  }
  return candidate;
}

void note_untracked_old_objects(const RequestFlags& flags, std::span<const Request> denied, const Candidate& candidate,
                                const Snapshot& snapshot) {
  const GovernedProject* governed = snapshot.projects->find(candidate.project);
  if (flags.old_path.empty() || governed == nullptr ||
      std::ranges::none_of(governed->policies, &Policy::allows_existing_violations)) {
    return;
  }
  Attribution as_managed = attributed_to(candidate);
  as_managed.candidates.front().manages_old_object = true;
  const auto would_be_excused = [&](const Request& request) {
    return request.operation == Operation::update &&
           tracked_by(request.old_object, request.key(), snapshot.settings).empty() &&
           std::ranges::any_of(decide(request, as_managed, snapshot).findings, &Finding::is_existing);
  };
  if (const auto first = std::ranges::find_if(denied, would_be_excused); first != denied.end()) {
    print_note(
        fmt::format("{} has no tracking id in --old, so existingViolations does not apply to it or to others "
                    "like it; take --old from the cluster, with `kubectl get -o yaml`",
                    describe(*first)));
  }
}

Attribution attribute_manifest(const RequestFlags& flags, const Request& request, const Location& where,
                               const Candidate& candidate) {
  if (flags.as_applications) return {.kind = Attribution::Kind::application};
  Attribution attribution = attributed_to(candidate);
  const std::string_view reason = why_never_applied(request.object);
  if (reason.empty()) return attribution;
  print_note(fmt::format("{}: {} is not judged, since Argo CD never applies it: {}", describe(where), describe(request),
                         reason));
  attribution.kind = Attribution::Kind::exempt;
  attribution.reason = "never-applied";
  return attribution;
}

Result<std::vector<Request>> make_requests(const RequestFlags& flags, const std::vector<Document>& manifests,
                                           Snapshot& snapshot, Candidate& candidate, RequestBuilder* builder) {
  Target target = flags.target;
  std::vector<Document> inventory = TRY(read_inventory_files(target.inventory_paths));
  if (flags.as_applications) {
    if (target.namespace_name.empty()) target.namespace_name = snapshot.options.argocd_namespace;
    // They have no candidate to hold an overlay.
    append(inventory, manifests);
  }
  ManifestWrites writes{.manifests = manifests,
                        .operation = parse_operation(flags.operation).value_or(Operation::create),
                        .inventory = inventory};
  if (!flags.old_path.empty()) {
    if (!flags.operation.empty() && writes.operation != Operation::update)
      return fail("--old goes with an UPDATE only");
    writes.old_objects = TRY(load_manifests({&flags.old_path, 1}, {})).documents;
  }
  ManifestRequests made = TRY(requests_for(writes, target, candidate, snapshot));
  for (const Error& assumption : made.assumptions) print_note(describe(assumption));
  for (const std::string& gap : context_gaps(flags.target, candidate, snapshot)) print_note(gap);
  if (flags.as_applications) note_gaps_of_applications(target, made.requests, snapshot);
  candidate.overlay = std::move(made.overlay);
  if (builder != nullptr) *builder = std::move(made.builder);
  return std::move(made.requests);
}

}  // namespace projectgate::cli
