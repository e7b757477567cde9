#include "diff/appset/generator_inputs.h"

#include <nlohmann/json.hpp>

#include "diff/appset/cluster_generator.h"

namespace projectgate::diff {

std::vector<Document> generator_documents(std::span<const Document> documents, const std::string& argocd_namespace) {
  std::vector<Document> kept;
  for (const Document& document : documents) {
    const Json& object = document.value();
    if (!namespace_in(object).empty() && namespace_in(object) != argocd_namespace) continue;
    const bool is_settings = kind_in(object) == "ConfigMap" && name_in(object) == "argocd-cmd-params-cm";
    if (is_settings || is_cluster_secret(object)) kept.push_back(document);
  }
  return kept;
}

AskArgoCd generate_api(const https::Endpoint& argocd, const std::string& token) {
  return [argocd, token](const Json& application_set) -> Result<Json> {
    const https::HttpRequest request = {
        .method = "POST",
        .target = "/api/v1/applicationsets/generate",
        .headers = {{"Authorization", "Bearer " + token}, {"Content-Type", "application/json"}},
        .body = to_text({{"applicationSet", application_set}}),
        .timeout = std::chrono::seconds(90),
        .body_limit = generated_size_limit};
    const auto response = https::HttpClient(argocd).send(request);
    if (!response) return fail("cannot reach Argo CD: {}", response.error().message);
    if (response->status == 401) return fail("Argo CD does not accept the token");
    if (response->status == 403) return fail("it does so only for those who may create this ApplicationSet");
    const Json answer = parse_json(response->body).value_or(Json());
    // Argo CD's own message holds its log, with parameters in it.
    if (response->status != 200 || !answer.is_object()) {
      return fail("Argo CD answered with status {}; `argocd appset generate` shows why", response->status);
    }
    return answer.value("applications", Json::array());
  };
}

}  // namespace projectgate::diff
