#include "suggest/sample.h"

#include <algorithm>

#include "base/text.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"

namespace projectgate::suggest {

void add_application(const JsonView& application, Sample& sample) {
  sample.has_applications = true;
  const JsonView spec = application["spec"];
  const std::string_view destination = spec["destination"]["namespace"].text();
  if (destination.empty()) return;
  // An option can also be given for one sync, as the UI does.
  const JsonView last_sync = application["status"]["operationState"]["operation"]["sync"];
  for (const JsonView& options : {spec["syncPolicy"]["syncOptions"], last_sync["syncOptions"]}) {
    for (const JsonView& option : options.items()) {
      if (option.text() == "CreateNamespace=true") sample.created_namespaces.emplace_back(destination);
    }
  }
}

bool has_app_project(std::span<const Document> documents) {
  return std::ranges::any_of(documents, [](const Document& each) { return is_app_project(each.value()); });
}

Result<Snapshot> snapshot_under(std::vector<Document> policies, const Sample& sample,
                                const std::shared_ptr<RuleEngine>& engine) {
  std::vector<Document> documents = std::move(policies);
  for (const Document& each : sample.setup) {
    if (is_app_project(each.value()) || is_argocd_cm(each.value())) documents.push_back(each);
  }
  Snapshot snapshot = TRY(make_snapshot(documents, {.argocd_namespace = sample.argocd_namespace}, engine));
  for (const Policy& policy : snapshot.projects->policies()) TRY(refuse_problems(policy.problems));
  return snapshot;
}

std::string some_of(const std::vector<std::string>& names) {
  const std::span named(names.data(), std::min<std::size_t>(names.size(), 3));
  const std::string text = join(named, ", ", [](const std::string& name) { return shortened(name, 100); });
  return named.size() == names.size() ? text : fmt::format("{} and {} more", text, names.size() - named.size());
}

}  // namespace projectgate::suggest
