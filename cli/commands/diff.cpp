#include <nlohmann/json.hpp>

#include <cstdlib>

#include "base/files.h"
#include "base/process/process.h"
#include "base/ranges.h"
#include "base/text.h"
#include "cli/flags/diff_render_flags.h"
#include "cli/flags/request_flags.h"
#include "cli/output/diff_text.h"
#include "cli/output/terminal.h"
#include "diff/application_fields.h"
#include "diff/appset/application_set.h"
#include "diff/cluster.h"
#include "diff/fetch/helm_repository.h"
#include "diff/report/report.h"
#include "diff/service/service.h"

namespace projectgate::cli {
namespace {

struct DiffFlags {
  std::string app_path;
  diff::RevisionChange change;
  bool no_skip = false;
  std::string live_path;
  std::string live_name;
  std::vector<std::string> policy_paths;
  std::vector<std::string> inventory_paths;
  std::vector<std::string> known_clusters;
  std::string access;
  Actor actor;
  bool as_written = false;
  bool recursive = false;
  int max_depth = diff::default_depth;
  std::string output = "text";
  std::vector<std::string> fail_on;
  std::vector<std::string> hidden_keys;
  std::string server;
  std::string server_ca_path;
  std::string token_path;
  std::string token_kind = "argocd";
  DiffRenderFlags render;
};

diff::RepositoryProposal repository_proposal(const DiffFlags& flags) {
  return {flags.change, flags.max_depth, !flags.no_skip};
}

// The file of --app, or null with --repo.
Result<Json> read_proposed(const DiffFlags& flags) {
  const diff::RevisionChange& change = flags.change;
  if (flags.app_path.empty()) {
    if (change.repository.empty() || change.revision.empty()) return fail("give --app, or --repo and --revision");
    if (!flags.live_name.empty()) return fail("--live-name goes with --app, not with --repo");
    return Json();
  }
  if (!change.repository.empty() || !change.revision.empty() || !change.base.empty() || flags.no_skip) {
    return fail("--app does not go with --repo, --revision, --base or --no-skip");
  }
  const Document proposed = TRY(read_document(flags.app_path));
  const auto complete =
      diff::is_application_set(proposed.value()) ? diff::complete_application_set : diff::complete_application;
  TRY(located_at(proposed.where, complete(proposed.value(), default_argocd_namespace)));
  return proposed.value();
}

Result<void> use_own_cluster(const DiffFlags& flags, diff::Context& context) {
  const auto client = connect(flags.render.cluster);
  if (!client) return fail("{}; without a cluster, give --live or --server", describe(client.error()));
  if (flags.access.empty()) {
    context.may = diff::own_permissions(*client, "applications");
    context.may_on_set = diff::own_permissions(*client, "applicationsets");
  }
  return diff::use_cluster(*client, context);
}

Result<diff::LiveFleet> live_sets_among(std::span<const Document> documents, const std::string& argocd_namespace) {
  diff::LiveFleet live;
  std::set<std::string> names;
  for (const Document& document : documents) {
    if (!diff::is_application_set(document.value())) continue;
    live.objects.push_back(
        TRY(located_at(document.where, diff::complete_application_set(document.value(), argocd_namespace))));
    if (const std::string name = diff::qualified_name(live.objects.back()); !names.insert(name).second) {
      return fail_at(document.where, "a second ApplicationSet named {}; keep one", name);
    }
  }
  return live;
}

Result<void> use_live_files(const DiffFlags& flags, diff::Context& context, diff::Proposal& proposal) {
  const auto documents = TRY(read_documents(std::span(&flags.live_path, 1)));
  context.render.kustomize.learn(documents, context.argocd_namespace);
  const auto applications = TRY(diff::applications_among(documents, context.argocd_namespace));
  diff::LiveFleet live = TRY(live_sets_among(documents, context.argocd_namespace));
  context.generators.live = diff::generator_documents(documents, context.argocd_namespace);
  const bool is_set = diff::is_application_set(proposal.application);
  if (applications.empty() && live.objects.empty() && !documents.empty() && !is_set) {
    return fail_at(documents.front().where, "--live needs an Application, or an empty file for a new one");
  }
  if (proposal.live_name.empty() && (is_set ? live.objects.size() : applications.size()) == 1) {
    proposal.live_name = is_set ? diff::qualified_name(live.objects.front()) : applications.begin()->first;
  }
  for (const auto& [name, application] : applications) live.objects.push_back(application);
  context.list_live = [live = std::move(live)] { return live; };
  context.find_live = [applications](const std::string& namespace_name, const std::string& name) {
    const auto found = applications.find(namespace_name + "/" + name);
    return found == applications.end() ? Json() : found->second;
  };
  // A preview of files reaches only a cluster that was asked for.
  const ClusterFlags& cluster = flags.render.cluster;
  if (!cluster.kubeconfig.empty() || !cluster.context.empty()) {
    context.secret_reader = TRY(connect(cluster));
  } else if (std::getenv("KUBECONFIG") != nullptr) {
    if (const auto client = connect(cluster)) context.secret_reader = *client;
  }
  return {};
}

Result<Cluster> parse_known_cluster(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == assignment.size()) {
    return fail("--known-cluster takes NAME=URL, such as prod=https://prod.example.com");
  }
  return Cluster{assignment.substr(equals + 1), assignment.substr(0, equals)};
}

Result<Json> preview_locally(const DiffFlags& flags, diff::Proposal proposal) {
  diff::Context context = {.render = TRY(read_render_options(flags.render)),
                           .may = [](std::string_view, const Application&) { return true; },
                           .full = flags.render.full,
                           .as_written = flags.as_written,
                           .actor = flags.actor};
  context.may_on_set = context.may;
  context.render.known.repositories = TRY(diff::read_own_helm_repositories());
  for (const std::string& each : flags.known_clusters) context.clusters.push_back(TRY(parse_known_cluster(each)));
  GateOptions gate = flags.render.gate;
  if (!flags.policy_paths.empty()) {
    std::vector<Document> documents;
    context.snapshot = std::make_shared<Snapshot>(TRY(load_policies(flags.policy_paths, gate, &documents)));
    context.render.kustomize.learn(documents, or_default_namespace(context.snapshot->options.argocd_namespace));
    if (!flags.live_path.empty()) context.scopes = *context.snapshot->scopes;
    gate = context.snapshot->options;
  }
  context.argocd_namespace = gate.argocd_namespace = or_default_namespace(gate.argocd_namespace);
  TRY(flags.live_path.empty() ? use_own_cluster(flags, context) : use_live_files(flags, context, proposal));
  if (flags.access == "get") {
    context.may = diff::only_get(context.may);
    context.may_on_set = diff::only_get(context.may_on_set);
  }

  TRY(diff::use_cluster_policies(gate, context));
  diff::use_cluster_objects(context);
  if (!flags.inventory_paths.empty()) {
    if (!context.snapshot) return fail("--inventory needs -p, with the rules that read it");
    const std::string destination = text_at(proposal.application, {"spec", "destination", "namespace"});
    TRY(diff::use_inventory_files(TRY(read_inventory_files(flags.inventory_paths)), destination, context));
  }
  if (!context.snapshot) print_note("without -p, the changes are not checked against any project");
  if (flags.app_path.empty()) return TRY(diff::preview_repository(context, repository_proposal(flags)));
  return TRY(diff::preview(context, proposal));
}

Result<Json> preview_on_server(const DiffFlags& flags, const diff::Proposal& proposal) {
  const DiffRenderFlags& render = flags.render;
  if (!flags.live_path.empty() || !flags.policy_paths.empty() || render.full || render.gate.require_policy ||
      !flags.actor.user.empty() || !flags.actor.groups.empty() || !render.plugin_paths.empty() ||
      !render.kustomize_options.empty() || !render.kube_version.empty() || !render.api_versions.empty() ||
      flags.as_written || !flags.inventory_paths.empty() || !flags.known_clusters.empty()) {
    return fail(
        "with --server, the service chooses what is live and how to render: leave out --live, -p, --full, "
        "--require-policy, --user, --group, --no-defaults, --inventory, --known-cluster, --plugin, "
        "--kustomize-build-options, --kube-version and --api-versions");
  }
  diff::RemoteCall call = {
      .service = {flags.server}, .token_kind = flags.token_kind, .get_only = flags.access == "get"};
  if (!flags.server_ca_path.empty()) call.service.ca = TRY(read_file(flags.server_ca_path));
  if (!flags.token_path.empty()) {
    call.token = trim(TRY(read_file(flags.token_path)));
  } else if (flags.token_kind == "argocd") {
    call.token = trim(environment_value("ARGOCD_AUTH_TOKEN"));
  }
  if (flags.app_path.empty()) return diff::preview_remotely(call, repository_proposal(flags));
  return diff::preview_remotely(call, proposal);
}

Result<Exit> run_diff(const DiffFlags& flags) {
  if (flags.max_depth < 1 || flags.max_depth > diff::deepest_depth) {
    return fail("--max-depth must be from 1 to {}", diff::deepest_depth);
  }
  const Json proposed = TRY(read_proposed(flags));
  const diff::Proposal proposal = {proposed, flags.live_name, flags.recursive ? flags.max_depth : 0};
  Json report = TRY(flags.server.empty() ? preview_locally(flags, proposal) : preview_on_server(flags, proposal));

  diff::hide_keys(report, flags.hidden_keys);
  for (const auto& warning : diff::warning_lines(report)) print_warning(warning);
  if (flags.output == "json") {
    print_json(report);
  } else {
    print(flags.output == "markdown" ? diff::format_markdown(report) : format_preview(report));
  }
  if (diff::has_errors(report)) return fail("not every Application could be previewed");
  const bool counts_changes = flags.fail_on.empty() || contains(flags.fail_on, "change");
  const bool differs = counts_changes && !items_at(report, {"changes"}).empty();
  const bool is_partial = contains(flags.fail_on, "ignored") && diff::has_ignored_changes(report);
  return differs || is_partial || !true_at(report, {"allowed"}) ? Exit::failure : Exit::success;
}

void define_diff(Command& command) {
  DiffFlags& flags = command.runs(run_diff);
  command.flag("--app", flags.app_path, "The proposed Application or ApplicationSet");
  command.flag("--repo", flags.change.repository, "In place of --app: preview all that reads this repository URL");
  command.flag("--revision", flags.change.revision, "With --repo: the branch, ref or commit that is proposed");
  command.flag("--base", flags.change.base,
               "With --repo: the branch that it is to replace (default: the default branch)");
  command.flag("--no-skip", flags.no_skip,
               "With --repo: also judge the Applications that the change cannot have touched");
  command.flag("--live", flags.live_path,
               "File or folder with the live Applications and ApplicationSets (default: the cluster's)");
  command.flag("--live-name", flags.live_name, "[NAMESPACE/]NAME of the live Application, if the proposal renames it");
  command.flag("-p,--policy", flags.policy_paths, "File or folder of projects and policies (default: the cluster's)");
  command.flag("--access", flags.access, "Which fields may change (default: by your own access; with --live, update)")
      .one_of({"get", "update"});
  command.flag("--recursive", flags.recursive, "Follow child Applications");
  command.flag("--max-depth", flags.max_depth, "How many levels of children to follow");
  command.flag("-o,--output", flags.output, "Output format").one_of({"text", "json", "markdown"});
  command.flag("--fail-on", flags.fail_on, "What gives exit 1, as a denial always does; repeats (default: change)")
      .one_of({"change", "denial", "ignored"});
  command.flag("--hide", flags.hidden_keys, "Key, such as helm.sh/chart, whose changes are not shown; a glob; repeats");
  command.flag("--server", flags.server, "URL of a diff service, which then does the work");
  command.flag("--server-ca", flags.server_ca_path, "PEM file of the authority that signed the service's certificate");
  command.flag("--token-file", flags.token_path, "File with the token for the service (default: $ARGOCD_AUTH_TOKEN)");
  command.flag("--token-kind", flags.token_kind, "Who issued the token").one_of({"argocd", "kubernetes"});
  add_actor_flags(command, flags.actor);
  add_no_defaults_flag(command, flags.as_written);
  add_inventory_flag(command, flags.inventory_paths);
  command.flag("--known-cluster", flags.known_clusters, "NAME=URL of a cluster in Argo CD, for $cluster; repeats");
  add_diff_render_flags(command, flags.render);
}

const CommandRegistration diff_command("diff", "Preview what a proposed Application, or a pull request, would change",
                                       define_diff);

}  // namespace
}  // namespace projectgate::cli
