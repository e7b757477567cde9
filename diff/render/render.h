#pragma once

#include <map>
#include <string>
#include <vector>

#include "diff/access/allow_list.h"
#include "diff/fetch/reach.h"
#include "diff/render/plugin_input.h"
#include "policy/model/settings.h"

namespace projectgate::diff {

struct Rendering {
  // As Argo CD's repo server gives them: in order, with their tracking ids.
  std::vector<Document> manifests;
  // Argo CD also renders those with no name, and then fails every sync. For each, a message that says so.
  std::vector<std::string> unnamed;
  // Each source once .argocd-source.yaml was applied, and the variables that it was rendered with.
  std::vector<Document> sources;
  std::vector<Variables> variables;
  std::vector<JsonnetReads> jsonnet;
  std::map<std::size_t, const Json*> plugins;  // by the source's position
};

struct RenderJob {
  Workspace& workspace;
  Reach& reach;
  const Json& application;  // has passed check_spec()
  const Settings& settings;
  std::string argocd_namespace;
  ResolverSource make_resolver;
  std::vector<std::string>& warnings;
  // Without update access: the live Application's rendering, which bounds what the repository's own files may change.
  Access access = Access::update;
  const Rendering* live = nullptr;
};

Result<Rendering> render(const RenderJob& job);

}  // namespace projectgate::diff
