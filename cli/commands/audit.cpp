#include <algorithm>
#include <memory>

#include "audit/periodic.h"
#include "cli/command.h"
#include "cli/flags/cluster_flags.h"
#include "cli/flags/duration_flag.h"
#include "cli/flags/request_flags.h"
#include "cli/output/audit_output.h"
#include "cli/output/terminal.h"
#include "policy/model/glob.h"

namespace projectgate::cli {
namespace {

struct AuditFlags {
  std::vector<std::string> policy_paths;
  audit::ScanOptions scan;
  std::string output = "text";
  ClusterFlags cluster;
  std::string hub_kubeconfig;
  GateOptions gate;
  Cluster destination;
  std::string interval;
  std::string ops_listen = ":8080";
  std::string lease = "projectgate-audit";
  bool reports = false;
  bool conditions = false;
};

Result<void> check_audit_flags(const AuditFlags& flags) {
  for (const auto* patterns : {&flags.scan.projects, &flags.scan.skipped_kinds}) {
    for (const auto& pattern : *patterns) {
      if (!name_glob_is_valid(pattern)) return fail("{} is a malformed glob", json_quoted(pattern));
    }
  }
  if (!flags.hub_kubeconfig.empty() && flags.destination == Cluster{}) {
    return fail("--hub-kubeconfig needs --cluster-server or --cluster-name, to tell which destination this cluster is");
  }
  if (flags.interval.empty()) {
    if (flags.reports || flags.conditions)
      return fail("{} needs --interval", flags.reports ? "--reports" : "--conditions");
    return {};
  }
  if (!flags.policy_paths.empty()) return fail("--interval audits the cluster's own policies: leave out -p");
  if (flags.gate.own_namespace.empty()) return fail("--interval needs --own-namespace, for its Lease");
  return {};
}

// A misspelt project would otherwise pass for a clean one.
Result<void> check_projects_exist(const std::vector<std::string>& patterns, const audit::Snapshots& snapshots) {
  const auto& projects = (snapshots.proposed ? snapshots.proposed->snapshot : snapshots.current).projects->projects();
  for (const auto& pattern : patterns) {
    const auto matches = [&](const auto& project) { return name_glob_matches(pattern, project.first); };
    if (std::ranges::none_of(projects, matches)) {
      return fail("--project {} matches no AppProject", json_quoted(pattern));
    }
  }
  return {};
}

Result<Exit> run_one_audit(const AuditFlags& flags, const kube::Client& cluster, const kube::Client& hub,
                           const GateOptions& gate) {
  const auto proposal = TRY(read_documents(flags.policy_paths, {.field_lines = true}));
  if (proposal.empty() && !flags.policy_paths.empty()) return fail("-p names no AppProject and no ProjectPolicy");
  const auto snapshots = TRY(audit::fetch_snapshots(cluster, hub, gate, proposal, std::make_shared<RuleEngine>(2)));
  if (snapshots.proposed) print_warnings(snapshots.proposed->snapshot.misplaced);
  TRY(check_projects_exist(flags.scan.projects, snapshots));

  AuditOutput output(flags.output);
  audit::ScanOptions options = flags.scan;
  options.on_judgement = [&](const audit::Judgement& judgement) { output.add(judgement); };
  options.on_progress = [&](const audit::Progress& progress) { output.show(progress); };
  const audit::Summary summary = TRY(audit::scan(cluster, snapshots, options));
  output.finish(summary);
  if (!summary.gaps.empty()) {
    return fail("the audit is incomplete; remove the causes above, or leave kinds out with --skip-kind");
  }
  if (summary.objects == 0) {
    print_note(
        "no Application manages anything here; if Argo CD runs elsewhere, see --hub-kubeconfig and --cluster-server");
  }
  return (summary.compares ? summary.newly_denied : summary.denied) > 0 ? Exit::failure : Exit::success;
}

Result<Exit> run_audit(const AuditFlags& flags) {
  TRY(check_audit_flags(flags));
  const bool is_hub = flags.hub_kubeconfig.empty();
  const kube::Client cluster = TRY(connect(flags.cluster));
  const kube::Client hub = is_hub ? cluster : TRY(connect({.kubeconfig = flags.hub_kubeconfig}));
  GateOptions gate = flags.gate;
  gate.is_spoke = !is_hub;
  if (flags.destination != Cluster{}) gate.cluster = flags.destination;
  if (flags.interval.empty()) return run_one_audit(flags, cluster, hub, gate);

  const auto interval = TRY(parse_duration("--interval", flags.interval));
  TRY(audit::audit_periodically(
      {cluster, hub, gate, flags.scan, interval, flags.ops_listen, flags.lease, flags.reports, flags.conditions}));
  return Exit::success;
}

void define_audit(Command& command) {
  AuditFlags& flags = command.runs(run_audit);
  command.flag("-p,--policy", flags.policy_paths, "Proposed AppProjects and ProjectPolicies: show what they change");
  command.flag("--project", flags.scan.projects, "Only the objects of these projects (a glob)");
  command.flag("--skip-kind", flags.scan.skipped_kinds, "Do not list these kinds (a glob of Kind or Kind.group)");
  command.flag("-o,--output", flags.output, "Output format").one_of({"text", "json", "html"});
  add_actor_flags(command, flags.scan.actor);
  add_cluster_flags(command, flags.cluster);
  command.flag("--hub-kubeconfig", flags.hub_kubeconfig, "The kubeconfig of Argo CD's cluster, if that is another");
  command.flag("--cluster-server", flags.destination.server, "The audited cluster's URL in Argo CD");
  command.flag("--cluster-name", flags.destination.name, "The audited cluster's name in Argo CD");
  command.flag("--argocd-namespace", flags.gate.argocd_namespace, "The namespace of Argo CD and its AppProjects");
  command.flag("--own-namespace", flags.gate.own_namespace, "projectgate's namespace, which is not audited");
  command.flag("--require-policy", flags.gate.require_policy, "Count a project that no ProjectPolicy covers as denied");
  command.flag("--interval", flags.interval, "Keep running, and audit this often, such as 1h");
  command.flag("--ops-listen", flags.ops_listen, "With --interval: HOST:PORT for /healthz, /readyz and /metrics");
  command.flag("--lease", flags.lease, "With --interval: the Lease by which one replica leads");
  command.flag("--reports", flags.reports, "With --interval: write an openreports.io Report per Application");
  command.flag("--conditions", flags.conditions,
               "With --interval: keep a PolicyWarning condition on each Application that has findings");
}

const CommandRegistration audit_command("audit", "Judge what Applications already manage in a cluster", define_audit);

}  // namespace
}  // namespace projectgate::cli
