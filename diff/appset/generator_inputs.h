#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "https/client.h"

// What generators know of the world, apart from git. With Context::cluster they read its cluster Secrets and its
// argocd-cmd-params-cm themselves, when they need them.
namespace projectgate::diff {

// Gives the Applications of an ApplicationSet, as an array.
using AskArgoCd = std::function<Result<Json>(const Json& application_set)>;

struct GeneratorInputs {
  std::vector<Document> live = {};  // without a cluster: from generator_documents()
  AskArgoCd ask_argocd = {};        // for the generators that only Argo CD can run; may be empty
};

// The cluster Secrets and the argocd-cmd-params-cm among the documents of `--live`.
std::vector<Document> generator_documents(std::span<const Document> documents, const std::string& argocd_namespace);

// Calls Argo CD's generate API. `token` must be the caller's own: Argo CD then demands their right to create the
// ApplicationSet.
AskArgoCd generate_api(const https::Endpoint& argocd, const std::string& token);

}  // namespace projectgate::diff
