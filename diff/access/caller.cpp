#include "diff/access/caller.h"

#include <nlohmann/json.hpp>

namespace projectgate::diff {
namespace {

const kube::Resource token_reviews{"authentication.k8s.io", "v1", "tokenreviews", "TokenReview", false};
const kube::Resource access_reviews{"authorization.k8s.io", "v1", "subjectaccessreviews", "SubjectAccessReview", false};
const kube::Resource own_access_reviews{"authorization.k8s.io", "v1", "selfsubjectaccessreviews",
                                        "SelfSubjectAccessReview", false};

// The review's status.
Result<Json> submit_review(const kube::Client& client, const kube::Resource& resource, const Json& spec) {
  const Json review = {{"apiVersion", resource.api_version()}, {"kind", resource.kind}, {"spec", spec}};
  return value_at(TRY(client.create({resource}, review)), {"status"});
}

Permissions reviewed_permissions(const kube::Client& client, const kube::Resource& resource, const Json& subject,
                                 const std::string& plural) {
  return [client, resource, subject, plural](std::string_view verb, const Application& application) -> Result<bool> {
    Json spec = subject;
    spec["resourceAttributes"] = {{"group", "argoproj.io"},
                                  {"resource", plural},
                                  {"verb", verb},
                                  {"namespace", application.namespace_name},
                                  // The API server knows no name when it authorizes a create.
                                  {"name", verb == "create" ? "" : application.name}};
    return true_at(TRY(submit_review(client, resource, spec)), {"allowed"});
  };
}

kube::ApiResult<Json> ask_argocd(const https::HttpClient& argocd, const std::string& token, const std::string& target) {
  const auto response =
      argocd.send({.target = target, .headers = {{"Authorization", "Bearer " + token}}, .body_limit = limits::mib});
  if (!response) return fail("cannot reach Argo CD: {}", response.error().message);
  if (response->status == 401) return kube::fail_with(401, "Argo CD does not accept the token");
  if (response->status != 200) {
    return fail("Argo CD answered {} with status {}; check --argocd-server", target, response->status);
  }
  return TRY(parse_json(response->body));
}

}  // namespace

kube::ApiResult<Caller> argocd_caller(const https::Endpoint& argocd, const std::string& argocd_namespace,
                                      const std::string& token) {
  const auto server = std::make_shared<https::HttpClient>(argocd);
  // With anonymous access on, can-i would answer for any token at all.
  const Json user = TRY(ask_argocd(*server, token, "/api/v1/session/userinfo"));
  if (!true_at(user, {"loggedIn"})) return kube::fail_with(401, "Argo CD does not accept the token");

  const auto may_on = [&](const std::string& plural) {
    return [server, argocd_namespace, token, plural](std::string_view verb, const Application& app) -> Result<bool> {
      const std::string scope =
          app.namespace_name == argocd_namespace ? "" : https::url_escaped(app.namespace_name) + "/";
      const std::string target = fmt::format("/api/v1/account/can-i/{}/{}/{}/{}{}", plural, verb,
                                             https::url_escaped(app.project), scope, https::url_escaped(app.name));
      return text_at(TRY(ask_argocd(*server, token, target)), {"value"}) == "yes";
    };
  };
  return Caller{text_at(user, {"username"}), may_on("applications"), may_on("applicationsets"),
                generate_api(argocd, token)};
}

kube::ApiResult<Caller> kubernetes_caller(const kube::Client& client, const std::string& token) {
  const Json status = TRY(submit_review(client, token_reviews, {{"token", token}}));
  if (!true_at(status, {"authenticated"})) return kube::fail_with(401, "Kubernetes does not accept the token");
  const Json& user = value_at(status, {"user"});
  Json subject = {{"user", text_at(user, {"username"})}};
  for (const char* key : {"uid", "groups", "extra"}) subject[key] = value_at(user, {key});
  return Caller{text_at(user, {"username"}), reviewed_permissions(client, access_reviews, subject, "applications"),
                reviewed_permissions(client, access_reviews, subject, "applicationsets")};
}

Permissions own_permissions(const kube::Client& client, const std::string& plural) {
  return reviewed_permissions(client, own_access_reviews, Json::object(), plural);
}

Permissions only_get(Permissions permissions) {
  return [may = std::move(permissions)](std::string_view verb, const Application& application) -> Result<bool> {
    return verb == "get" && TRY(may(verb, application));
  };
}

}  // namespace projectgate::diff
