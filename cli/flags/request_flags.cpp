#include "cli/flags/request_flags.h"

#include "cli/output/terminal.h"
#include "policy/offline/export.h"
#include "policy/offline/manifest_files.h"
#include "policy/offline/manifest_requests.h"
#include "policy/offline/unapplied.h"

namespace projectgate::cli {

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

void add_request_flags(Command& command, RequestFlags& flags) {
  add_target_flags(command, flags);
  add_argocd_namespace_flag(command, flags.argocd_namespace);
  command.flag("--operation", flags.operation, "By default CREATE, or UPDATE for an object that is in --old")
      .one_of({"CREATE", "UPDATE", "DELETE"});
  command.flag("--old", flags.old_path, "File or folder of the objects as they are now");
  command.flag("--exclude", flags.excluded,
               "Glob of the manifest files to leave out, as in directory.exclude; repeats");
}

Result<Snapshot> load_policies(const std::vector<std::string>& paths, GateOptions options) {
  if (paths.empty()) return fail("no policy is given; pass -p with a file or folder that holds the AppProject");
  Snapshot snapshot = TRY(load_snapshot(paths, std::move(options), std::make_shared<RuleEngine>()));
  print_warnings(snapshot.misplaced);
  for (const auto& [name, governed] : snapshot.projects->projects())
    print_warnings(inline_rule_warnings(governed.project));
  return snapshot;
}

Result<std::vector<Document>> load_manifests(std::span<const std::string> paths,
                                             std::span<const std::string> excluded) {
  Manifests manifests = TRY(read_manifests(paths, excluded));
  for (const Error& file : manifests.passed_over) print_note(describe(file));
  return std::move(manifests.documents);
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
                                           Snapshot& snapshot, Candidate& candidate) {
  const std::vector<Document> inventory = TRY(read_documents(flags.target.inventory_paths));
  ManifestWrites writes{.manifests = manifests,
                        .operation = parse_operation(flags.operation).value_or(Operation::create),
                        .inventory = inventory};
  if (!flags.old_path.empty()) {
    if (!flags.operation.empty() && writes.operation != Operation::update)
      return fail("--old goes with an UPDATE only");
    writes.old_objects = TRY(load_manifests({&flags.old_path, 1}, {}));
  }
  ManifestRequests made = TRY(requests_for(writes, flags.target, candidate, snapshot));
  for (const Error& assumption : made.assumptions) print_note(describe(assumption));
  for (const std::string& gap : context_gaps(flags.target, candidate, snapshot)) print_note(gap);
  candidate.overlay = std::move(made.overlay);
  return std::move(made.requests);
}

}  // namespace projectgate::cli
