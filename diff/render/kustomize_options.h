#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"

// The options of `kustomize build`: the operator's own, or else those in argocd-cm that are safe to take over.
namespace projectgate::diff {

struct KustomizeSettings {
  std::string flag;                                                  // --kustomize-build-options
  std::optional<std::map<std::string, std::string>> argocd_cm = {};  // its data
  bool is_from_cluster = false;                                      // a file may hold only a part of it

  // Takes the argocd-cm among `documents`, unless one is known already.
  void learn(std::span<const Document> documents, const std::string& argocd_namespace);
  // Whether options are in use that let a kustomization run programs.
  bool may_run_programs() const;
};

// `version` is the source's, or "". Without `may_widen`, argocd-cm cannot let kustomize read or fetch more than usual.
Result<std::vector<std::string>> build_options(const KustomizeSettings& settings, const std::string& version,
                                               bool may_widen, std::vector<std::string>& warnings);

}  // namespace projectgate::diff
