#include "suggest/suggest.h"

#include <algorithm>

#include "cli/flags/cluster_flags.h"
#include "cli/flags/request_flags.h"
#include "cli/output/terminal.h"
#include "policy/model/glob.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"
#include "suggest/cluster_sample.h"
#include "suggest/manifest_sample.h"

namespace projectgate::cli {
namespace {

struct SuggestFlags {
  RequestFlags request;
  std::vector<std::string> manifests;
  ClusterFlags cluster;
  std::string hub_kubeconfig;
  Cluster destination;
  std::vector<std::string> skipped_kinds;
};

// What -p and --project say.
struct ChosenProject {
  std::vector<Document> setup;
  Snapshot snapshot;
  Candidate candidate;
};

Result<ChosenProject> choose_project(const RequestFlags& flags, const std::shared_ptr<RuleEngine>& engine) {
  if (!flags.target.project.empty()) TRY(suggest::expect_project_name(flags.target.project));
  ChosenProject chosen;
  chosen.setup = TRY(read_documents(flags.policy_paths, {.field_lines = true}));
  chosen.setup = TRY(suggest::with_app_project(std::move(chosen.setup), flags.target.project));
  // The policies that exist judge nothing here, so their lookups need no inventory.
  std::vector<Document> documents = chosen.setup;
  std::erase_if(documents, [](const Document& each) { return is_project_policy(each.value()); });
  chosen.snapshot = TRY(make_snapshot(documents, {.argocd_namespace = flags.argocd_namespace}, engine));
  TRY(refuse_problems(chosen.snapshot.projects->problems()));
  print_warnings(chosen.snapshot.misplaced);
  chosen.candidate = TRY(choose_candidate(flags.target, chosen.snapshot));
  return chosen;
}

Result<suggest::Sample> sample_manifests(const SuggestFlags& flags, const std::shared_ptr<RuleEngine>& engine) {
  if (std::ranges::count(flags.manifests, "-") + std::ranges::count(flags.request.policy_paths, "-") > 1) {
    return fail("stdin can be read only once; give `-` in one place");
  }
  if (!flags.cluster.kubeconfig.empty() || !flags.cluster.context.empty() || !flags.hub_kubeconfig.empty() ||
      flags.destination != Cluster{} || !flags.skipped_kinds.empty()) {
    print_note("manifests are given, so no cluster is read, and the flags for one have no effect");
  }
  const std::vector<Document> manifests = TRY(load_manifests(flags.manifests, flags.request.excluded)).documents;
  if (manifests.empty()) {
    return fail("there is nothing to learn from: the input holds no manifest; check the path, or what renders it");
  }
  ChosenProject chosen = TRY(choose_project(flags.request, engine));
  const std::vector<Request> requests = TRY(make_requests(flags.request, manifests, chosen.snapshot, chosen.candidate));
  return suggest::sample_of_manifests(chosen.candidate.project, chosen.setup, chosen.snapshot, manifests, requests);
}

Result<suggest::Sample> sample_cluster(const SuggestFlags& flags, const std::shared_ptr<RuleEngine>& engine) {
  for (const std::string& pattern : flags.skipped_kinds) {
    if (!name_glob_is_valid(pattern)) return fail("--skip-kind {} is a malformed glob", json_quoted(pattern));
  }
  if (!flags.hub_kubeconfig.empty() && flags.destination == Cluster{}) {
    return fail("--hub-kubeconfig needs --cluster-server or --cluster-name, to tell which destination this cluster is");
  }
  const Target& target = flags.request.target;
  if (!target.namespace_name.empty() || !target.app.empty() || !flags.request.excluded.empty()) {
    print_note("-n, --app and --exclude are for manifests; in a cluster, all that the project manages is read");
  }
  const ChosenProject chosen = TRY(choose_project(flags.request, engine));
  suggest::ClusterQuery query{chosen.candidate.project, chosen.snapshot.options, flags.skipped_kinds};
  if (flags.destination != Cluster{}) query.gate.cluster = flags.destination;

  const auto cluster = connect(flags.cluster);
  if (!cluster)
    return fail("there is nothing to learn from: no manifest, and no cluster: {}", describe(cluster.error()));
  const kube::Client hub = flags.hub_kubeconfig.empty() ? *cluster : TRY(connect({.kubeconfig = flags.hub_kubeconfig}));
  return suggest::sample_of_cluster(*cluster, hub, query, engine);
}

Result<Exit> run_suggest(const SuggestFlags& flags) {
  const auto engine = std::make_shared<RuleEngine>();
  const suggest::Sample sample = TRY((flags.manifests.empty() ? sample_cluster : sample_manifests)(flags, engine));
  const suggest::Suggestion suggestion = TRY(suggest::suggest_policy(sample, engine));
  print_warnings(suggestion.warnings);
  print(suggestion.policy);
  return Exit::success;
}

void define_suggest(Command& command) {
  SuggestFlags& flags = command.runs(run_suggest);
  Target& target = flags.request.target;
  command.flag("manifests", flags.manifests, "Files, folders, or - for stdin; without any, the cluster is read");
  command.flag("-p,--policy", flags.request.policy_paths, "The project's AppProject, Applications and CRDs; repeats");
  command.flag("--project", target.project, "The project; needed unless the files of -p name just one");
  command.flag("-n,--namespace", target.namespace_name, "The namespace of the manifests that name none");
  command.flag("--app", target.app, "An Application of -p, which gives the project and the namespace");
  command.flag("--exclude", flags.request.excluded, "Glob of the manifest files to leave out; repeats");
  add_argocd_namespace_flag(command, flags.request.argocd_namespace);
  add_cluster_flags(command, flags.cluster);
  command.flag("--skip-kind", flags.skipped_kinds, "Glob of the kinds not to read, as Kind or Kind.group; repeats");
  command.flag("--hub-kubeconfig", flags.hub_kubeconfig, "The kubeconfig of Argo CD's cluster, if that is another");
  command.flag("--cluster-server", flags.destination.server, "The URL in Argo CD of the cluster that is read");
  command.flag("--cluster-name", flags.destination.name, "The name in Argo CD of the cluster that is read");
}

const CommandRegistration suggest_command("suggest", "Print the tightest ProjectPolicy that a project's objects pass",
                                          define_suggest);

}  // namespace
}  // namespace projectgate::cli
