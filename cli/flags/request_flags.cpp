#include "cli/flags/request_flags.h"

#include <map>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "cli/output/terminal.h"
#include "policy/offline/manifest.h"

namespace projectgate::cli {
namespace {

void warn_about_inline_rules(const Project& project) {
  bool explained = false;
  for (const ListKind list : all_list_kinds) {
    if (!project.lists[list]) continue;
    for (const Entry& entry : *project.lists[list]) {
      if (!entry.extended || !entry.field.starts_with("spec.")) continue;
      if (is_blacklist(list)) {
        print_warning(
            fmt::format("{}: {}: Argo CD reads this entry without its conditions, and denies every {}; move it "
                        "to a ProjectPolicy, as `projectgate export` does",
                        describe(entry.where), entry.field, entry.kind));
      } else if (!std::exchange(explained, true) && !project.inline_rules_required) {
        print_warning(
            fmt::format("{}: {}: a stock Argo CD refuses or drops the inline rules of the AppProject {}; move "
                        "them to a ProjectPolicy with `projectgate export`, or patch its CRD and annotate "
                        "the project {}: required",
                        describe(entry.where), entry.field, project.name, inline_rules_annotation));
      }
    }
  }
}

// --app is "name" or "namespace/name".
const Application* find_named_application(const std::string& app, const Snapshot& snapshot) {
  const std::size_t slash = app.find('/');
  if (slash != std::string::npos) return snapshot.applications.find(app.substr(0, slash), app.substr(slash + 1));
  const Application* found = snapshot.applications.find(snapshot.options.argocd_namespace, app);
  for (const Application* other : snapshot.applications.all()) {
    if (found == nullptr && other->name == app) found = other;
  }
  return found;
}

// For objects that name no namespace when -n is not given: the project's only one, or else kubectl's default.
std::string assumed_namespace(const GovernedProject* governed) {
  if (governed == nullptr) return "default";
  std::set<std::string> names;
  for (const Destination& destination : governed->project.destinations) names.insert(destination.namespace_name);
  const bool only_one = names.size() == 1 && names.begin()->find_first_of("*?[{!") == std::string::npos;
  return only_one && !names.begin()->empty() ? *names.begin() : "default";
}

// The objects of --old, each paired with the manifest of the same identity.
class OldObjects {
 public:
  Result<void> read(const std::string& path, const Scopes& scopes, const std::string& default_namespace) {
    documents_ = TRY(read_documents({&path, 1}));
    for (const Document& document : documents_) {
      const Result<Request> request =
          request_for_manifest(Operation::create, document.value(), nullptr, scopes, default_namespace);
      if (!request) return fail_at(document.where, "{}", request.error().message);
      by_identity_[identity(*request)] = &document.value();
    }
    return {};
  }

  const Json* find(const Request& request) const {
    const auto found = by_identity_.find(identity(request));
    return found != by_identity_.end() ? found->second : nullptr;
  }

 private:
  static std::string identity(const Request& request) { return request.group + ' ' + describe(request); }

  std::vector<Document> documents_;
  std::map<std::string, const Json*> by_identity_;
};

// Says each assumption once.
class Assumptions {
 public:
  void note(const Location& where, const std::string& assumption) {
    if (said_.insert(assumption).second) print_note(fmt::format("{}: {}", describe(where), assumption));
  }

 private:
  std::set<std::string> said_;
};

}  // namespace

void add_project_flags(Command& command, RequestFlags& flags) {
  command.flag("-p,--policy", flags.policy_paths,
               "File or folder of AppProjects, ProjectPolicies and Applications; repeats");
  command.flag("--project", flags.project, "The project; needed if the files hold several");
  command.flag("-n,--namespace", flags.namespace_name, "The destination namespace, for objects that name none");
  command.flag("--app", flags.app, "The Application; if the files hold it, it gives the project and the destination");
  command.flag("--server", flags.server, "The destination cluster's URL; by default, any that the project names");
  command.flag("--server-name", flags.server_name, "The destination cluster's name");
  command.flag("--user", flags.user, "What rules see as $user; by default, Argo CD's controller");
}

void add_request_flags(Command& command, RequestFlags& flags) {
  add_project_flags(command, flags);
  command.flag("--operation", flags.operation, "By default CREATE, or UPDATE for an object that is in --old")
      .one_of({"CREATE", "UPDATE", "DELETE"});
  command.flag("--old", flags.old_path, "File or folder of the objects as they are now");
}

Result<Snapshot> load_policies(const std::vector<std::string>& paths) {
  if (paths.empty()) return fail("no policy is given; pass -p with a file or folder that holds the AppProject");
  Snapshot snapshot = TRY(load_snapshot(paths, {}, std::make_shared<RuleEngine>()));
  for (const auto& [name, governed] : snapshot.projects->projects()) warn_about_inline_rules(governed.project);
  return snapshot;
}

Result<Candidate> choose_candidate(const RequestFlags& flags, const Snapshot& snapshot) {
  Candidate candidate{flags.project, flags.app, {flags.server, flags.server_name}};
  if (const Application* application = flags.app.empty() ? nullptr : find_named_application(flags.app, snapshot)) {
    if (candidate.project.empty()) candidate.project = application->project;
    if (candidate.cluster == Cluster{}) candidate.cluster = application->cluster;
  }
  std::vector<std::string> names;
  for (const auto& [name, governed] : snapshot.projects->projects()) names.push_back(name);
  if (names.empty()) return fail("the files of -p hold no AppProject; add the project that the policies narrow");
  if (candidate.project.empty() && names.size() == 1) candidate.project = names[0];
  const std::string listed = shortened(join(names, ", "), 300);
  if (candidate.project.empty())
    return fail("the files of -p hold several projects; pass --project with one of {}", listed);
  if (snapshot.projects->find(candidate.project) == nullptr) {
    return fail("the files of -p hold no AppProject named {}; they hold {}", candidate.project, listed);
  }
  return candidate;
}

Result<std::vector<Request>> make_requests(const RequestFlags& flags, const std::vector<Document>& manifests,
                                           const Snapshot& snapshot, const Candidate& candidate) {
  const Application* application = flags.app.empty() ? nullptr : find_named_application(flags.app, snapshot);
  std::string given_namespace = flags.namespace_name;
  if (given_namespace.empty() && application != nullptr) given_namespace = application->destination_namespace;
  const std::string default_namespace =
      given_namespace.empty() ? assumed_namespace(snapshot.projects->find(candidate.project)) : given_namespace;

  Scopes scopes = snapshot.scopes ? *snapshot.scopes : Scopes();
  for (const Document& manifest : manifests) scopes.learn(manifest.value());
  OldObjects old_objects;
  const Operation operation = parse_operation(flags.operation).value_or(Operation::create);
  if (!flags.old_path.empty()) {
    if (!flags.operation.empty() && operation != Operation::update) return fail("--old goes with an UPDATE only");
    TRY(old_objects.read(flags.old_path, scopes, default_namespace));
  }

  std::vector<Result<Request>> made(manifests.size());
  for_each_in_parallel(manifests.size(), 8, [&](std::size_t i) {
    made[i] = request_for_manifest(operation, manifests[i].value(), nullptr, scopes, default_namespace);
  });

  Assumptions assumptions;
  std::vector<Request> requests;
  requests.reserve(manifests.size());
  for (const Document& manifest : manifests) {
    Result<Request>& request = made[requests.size()];
    if (const Json* old = request ? old_objects.find(*request) : nullptr) {
      request = request_for_manifest(Operation::update, manifest.value(), old, scopes, default_namespace);
    } else if (request && !flags.old_path.empty()) {
      assumptions.note(manifest.where, fmt::format("{} is not in --old, so it is judged as {}", describe(*request),
                                                   operation == Operation::create ? "new" : "unchanged"));
    }
    if (!request) return fail_at(manifest.where, "{}", request.error().message);

    if (!scopes.is_namespaced(request->group, request->kind)) {
      assumptions.note(manifest.where, fmt::format("the kind {} of the group {} is unknown, so it is assumed to be "
                                                   "namespaced; add its CRD to the manifests or to -p",
                                                   request->kind, json_quoted(request->group)));
    }
    if (given_namespace.empty() && !request->namespace_name.empty() &&
        text_at(manifest.value(), {"metadata", "namespace"}).empty()) {
      assumptions.note(manifest.where, fmt::format("objects that name no namespace are assumed to go to {}; pass -n "
                                                   "for another",
                                                   default_namespace));
    }
    if (!flags.user.empty()) {
      request->user = flags.user;
      request->groups.clear();
    }
    requests.push_back(std::move(*request));
  }
  return requests;
}

}  // namespace projectgate::cli
