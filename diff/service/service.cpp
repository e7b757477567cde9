#include "diff/service/service.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "diff/cluster.h"

namespace projectgate::diff {
namespace {

constexpr std::chrono::minutes longest_wait_for_turn{1};

using kube::fail_with;

// Whatever else goes wrong with Argo CD or the API server is no fault of the caller's.
tl::unexpected<kube::ApiError> unavailable(const Error& error) {
  return fail_with(503, error.message);
}

bool is_token_text(std::string_view token) {
  return !token.empty() && std::ranges::all_of(token, [](char byte) { return byte > ' ' && byte <= '~'; });
}

Result<Json> call_service(const RemoteCall& call, Json body) {
  if (!call.service.url.starts_with("https://"))
    return fail("--server must start with https://, since it is sent a token");
  if (!call.token.empty() && !is_token_text(call.token))
    return fail("the token has a space or a control character in it");
  body["tokenKind"] = call.token_kind;
  body["showsWholeReport"] = true;
  if (call.get_only) body["access"] = "get";
  https::HttpRequest request = {.method = "POST",
                                .target = service_path,
                                .headers = {{"Content-Type", "application/json"}},
                                .body = to_text(body),
                                .timeout = preview_time_limit + 2 * longest_wait_for_turn};
  if (request.body.size() > proposal_size_limit) {
    return fail("the Application passes the limit of {} MiB", proposal_size_limit / limits::mib);
  }
  if (!call.token.empty()) request.headers.emplace("Authorization", "Bearer " + call.token);
  const auto response = TRY(https::HttpClient(call.service).send(request));
  // The client has checked the kind, so only a service that knows nothing else can say this.
  if (response.status == 422 && response.body.starts_with("expected kind Application,")) {
    return fail("{} previews only single Applications; upgrade it for --repo and ApplicationSets", call.service.url);
  }
  if (response.status != 200) return fail("{} answered {}: {}", call.service.url, response.status, trim(response.body));
  auto report = parse_json(response.body);
  if (!report || !value_at(*report, {"changes"}).is_array()) return fail("{} is no diff service", call.service.url);
  return report;
}

}  // namespace

Service::Service(const kube::Client& client, ServiceOptions options)
    : client_(client),
      options_(std::move(options)),
      cluster_(client, {.gate = options_.gate, .with_applications = false, .with_objects = false},
               std::make_shared<RuleEngine>()) {
  options_.render.shared = true;
}

std::string Service::why_not_ready() const {
  return cluster_.snapshot() ? "" : "the projects and policies are not loaded yet";
}

kube::ApiResult<Caller> Service::authenticate(const https::Request& request, const std::string& kind) const {
  const std::string header = request.header("Authorization");
  const std::string token = lower_case(header).starts_with("bearer ") ? header.substr(7) : "";
  if (!is_token_text(token)) return fail_with(401, "a token is needed: set ARGOCD_AUTH_TOKEN, or give --token-file");
  // The caller says whose token it is, so that neither system is ever shown the other's.
  if (kind == "kubernetes") return kubernetes_caller(client_, token);
  if (!kind.empty() && kind != "argocd") return fail_with(400, "tokenKind must be argocd or kubernetes");
  https::Endpoint argocd = options_.argocd;
  if (argocd.ca.empty() && argocd.url.starts_with("https://")) {
    argocd.ca = TRY(fetch_argocd_certificate(client_, options_.gate.argocd_namespace));
  }
  return argocd_caller(argocd, options_.gate.argocd_namespace, token);
}

kube::ApiResult<Context> Service::make_context(const Caller& caller, bool get_only) const {
  Context context = {.render = options_.render,
                     .argocd_namespace = options_.gate.argocd_namespace,
                     .may = get_only ? only_get(caller.may) : caller.may,
                     .may_on_set = get_only ? only_get(caller.may_on_set) : caller.may_on_set,
                     .full = options_.full};
  if (!get_only) context.generators.ask_argocd = caller.ask_argocd;
  context.snapshot = cluster_.snapshot();
  if (!context.snapshot) return fail("{}", why_not_ready());
  TRY(use_cluster(client_, context));
  use_cluster_objects(context);
  context.render.known = TRY(fetch_known_repositories(client_, options_.gate.argocd_namespace));
  return context;
}

kube::ApiResult<Json> Service::run(const Caller& caller, const Json& body) {
  const Json& depth = value_at(body, {"depth"});
  if (!depth.is_null() && (!depth.is_number_unsigned() || depth > deepest_depth)) {
    return fail_with(400, fmt::format("depth must be a number from 0 to {}", deepest_depth));
  }
  if (!turns_.try_acquire_for(longest_wait_for_turn)) return fail_with(429, "the service is busy; try again later");
  const auto end_turn = [](auto* turns) { turns->release(); };
  const std::unique_ptr<decltype(turns_), decltype(end_turn)> turn(&turns_, end_turn);

  const auto context = make_context(caller, text_at(body, {"access"}) == "get");
  if (!context) return unavailable(context.error());
  if (body.contains("repo")) {
    const RevisionChange change = {text_at(body, {"repo"}), text_at(body, {"revision"}), text_at(body, {"base"})};
    return preview_repository(*context,
                              {change, depth.is_null() ? default_depth : depth.get<int>(), !true_at(body, {"noSkip"})});
  }
  auto report = preview(
      *context, {value_at(body, {"application"}), text_at(body, {"liveName"}), depth.is_null() ? 0 : depth.get<int>()});
  if (report && !true_at(body, {"showsWholeReport"})) repeat_as_warnings(*report);
  return report;
}

https::Response Service::answer(const https::Request& request) {
  const auto body = parse_json(request.body());
  const auto caller = authenticate(request, body ? text_at(*body, {"tokenKind"}) : "");
  const auto report = [&]() -> kube::ApiResult<Json> {
    if (!caller) return caller.error().status == 0 ? unavailable(caller.error()) : tl::make_unexpected(caller.error());
    if (!body) return fail_with(400, describe(body.error()));
    return run(*caller, *body);
  }();
  https::Response response =
      report ? https::Response{.body = to_text(*report)}
             : https::text_response(report.error().status == 0 ? 422 : report.error().status, describe(report.error()));
  // A renderer's message may quote a tenant's files, so it goes to the caller alone.
  log_info("preview", {{"user", caller ? caller->name : ""},
                       {"application", body ? shortened(text_at(*body, {"application", "metadata", "name"}), 253) : ""},
                       {"repository", body ? shortened(split_user_info(text_at(*body, {"repo"})).url, 253) : ""},
                       {"status", std::to_string(response.status)},
                       {"cause", response.status == 503 ? report.error().message : ""}});
  return response;
}

Result<Json> preview_remotely(const RemoteCall& call, const Proposal& proposal) {
  return call_service(
      call, {{"application", proposal.application}, {"liveName", proposal.live_name}, {"depth", proposal.depth}});
}

Result<Json> preview_remotely(const RemoteCall& call, const RepositoryProposal& proposal) {
  // In CI, a repository's URL often has the job's token in it.
  return call_service(call, {{"repo", split_user_info(proposal.change.repository).url},
                             {"revision", proposal.change.revision},
                             {"base", proposal.change.base},
                             {"depth", proposal.depth},
                             {"noSkip", !proposal.skips}});
}

}  // namespace projectgate::diff
