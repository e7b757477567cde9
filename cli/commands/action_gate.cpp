#include "cli/commands/action_gate.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/output/terminal.h"
#include "live/cluster_snapshot.h"
#include "policy/offline/manifest.h"

namespace projectgate::cli {
namespace {

// The projects that the webhook would ask if argocd-server ran the action. Flags can add one, but lift none.
Result<Attribution> attribute_live_source(const RequestFlags& flags, const ScriptSubject& subject,
                                          const lua::ApplyTarget& cluster, const lua::ActionGate& gate,
                                          const Snapshot& snapshot, const std::string& argocd_server) {
  const Json& source = subject.object.value();
  Request request = TRY(request_for_manifest(Operation::update, source, nullptr, gate.scopes, gate.default_namespace));
  request.user = argocd_server;
  request.resource = TRY(cluster.discovery.for_object(source)).resource.plural;
  Attribution attribution = attribute(request, snapshot, [&cluster](const ObjectName& owner) {
    const kube::ServedResource* served = cluster.discovery.find_kind(group_of(owner.api_version), "", owner.kind);
    if (served == nullptr) return JsonView();
    const auto object =
        cluster.client.get({served->resource, std::string(owner.namespace_name), std::string(owner.name)});
    return object ? JsonView::from(*object).value_or(JsonView()) : JsonView();
  });

  // An object that is exempt must not make all that its action creates exempt too.
  if (attribution.kind != Attribution::Kind::attributed) {
    attribution = {.reason = fmt::format("no Application manages {}; name a project with --project", describe(request)),
                   .adopts = true};
  }
  if (flags.project.empty() && flags.app.empty()) return attribution;
  const Candidate named = TRY(choose_candidate(flags, snapshot));
  if (std::none_of(attribution.candidates.begin(), attribution.candidates.end(),
                   [&](const Candidate& found) { return found.project == named.project; })) {
    attribution.candidates.push_back(named);
  }
  attribution.kind = Attribution::Kind::attributed;
  return attribution;
}

}  // namespace

Result<lua::ActionGate> make_action_gate(const RequestFlags& flags, const std::string& argocd_namespace,
                                         const ScriptSubject& subject) {
  const std::string argocd_server = fmt::format("system:serviceaccount:{}:argocd-server", argocd_namespace);
  lua::ActionGate gate{.user = flags.user.empty() ? argocd_server : flags.user,
                       .default_namespace = text_at(subject.object.value(), {"metadata", "namespace"})};
  if (subject.cluster) {
    for (const kube::ServedResource& served : subject.cluster->discovery.resources) {
      gate.scopes.add(served.resource.group, served.resource.kind, served.resource.namespaced);
    }
  }
  if (gate.default_namespace.empty()) gate.default_namespace = flags.namespace_name;

  if (!flags.policy_paths.empty()) {
    const Snapshot& snapshot = gate.snapshot.emplace(TRY(load_policies(flags.policy_paths)));
    const Candidate candidate = TRY(choose_candidate(flags, snapshot));
    gate.attribution = attributed_to(candidate);
    if (snapshot.scopes && !subject.cluster) gate.scopes = *snapshot.scopes;
    if (gate.default_namespace.empty() && !subject.cluster) {
      gate.default_namespace = TRY(make_requests(flags, {subject.object}, snapshot, candidate)).front().namespace_name;
    }
  } else if (subject.cluster) {
    GateOptions options{.argocd_namespace = argocd_namespace};
    if (!flags.server.empty() || !flags.server_name.empty()) options.cluster = {flags.server, flags.server_name};
    auto fetched = live::fetch_snapshot(subject.cluster->client, options, std::make_shared<RuleEngine>(1));
    if (!fetched) return fail("{}; or give the rules with -p", describe(fetched.error()));
    const Snapshot& snapshot = gate.snapshot.emplace(std::move(*fetched));
    gate.attribution = TRY(attribute_live_source(flags, subject, *subject.cluster, gate, snapshot, argocd_server));
  } else if (!flags.project.empty() || !flags.app.empty()) {
    return fail("--project and --app need -p, with the files that define them");
  } else {
    print_note("no -p was given, so the action runs ungated: no project has judged its output");
  }
  return gate;
}

}  // namespace projectgate::cli
