#include "audit/created_namespaces.h"

#include <algorithm>

namespace projectgate::audit {
namespace {

// By the kinds that the AppProject lists. Its validations are for the verdict.
bool may_create_namespace(const GovernedProject* governed, const Request& request) {
  if (governed == nullptr) return false;
  const EntryLists& lists = governed->project.lists;
  const auto permits = [&](const Entry& entry) { return selects(entry, request); };
  const auto forbids = [&](const Entry& entry) { return !entry.extended && selects(entry, request); };
  return std::ranges::any_of(lists.entries(ListKind::cluster_whitelist), permits) &&
         std::ranges::none_of(lists.entries(ListKind::cluster_blacklist), forbids);
}

}  // namespace

void CreatedNamespaces::add(const JsonView& application, const Snapshot& snapshot) {
  const JsonView policy = application["spec"]["syncPolicy"];
  const auto asks = [](const JsonView& option) { return option.text() == "CreateNamespace=true"; };
  if (std::ranges::none_of(policy["syncOptions"].items(), asks)) return;
  const JsonView metadata = application["metadata"];
  const Application* known = snapshot.applications.find(metadata["namespace"].text(), metadata["name"].text());
  if (known == nullptr || !deploys_to(*known, snapshot.options.cluster) || !is_in_source_namespace(*known, snapshot))
    return;
  by_namespace_[known->destination_namespace].push_back(
      {known->namespace_name, known->name, policy["managedNamespaceMetadata"].is_object()});
}

std::vector<CreatedNamespaces::Writer> CreatedNamespaces::writers_of(const Request& update,
                                                                     const std::vector<Candidate>& managers,
                                                                     const Snapshot& snapshot) const {
  const auto askers = by_namespace_.find(update.name);
  if (askers == by_namespace_.end()) return {};
  std::vector<Writer> writers;
  for (const Asker& asker : askers->second) {
    const Application& application = *snapshot.applications.find(asker.namespace_name, asker.name);
    Attribution attribution = attribute_planned(update, application, snapshot);
    Candidate writer = attribution.candidates.front();
    // A manifest of the Namespace takes the place of the option.
    if (std::ranges::count(managers, writer.app, &Candidate::app) > 0) continue;
    if (asker.has_metadata) {
      writers.push_back({std::move(attribution), true});
    } else if (managers.empty() && may_create_namespace(snapshot.projects->find(writer.project), update)) {
      // Otherwise somebody else made it, and the option has nothing to do.
      writer.manages_old_object = true;
      writers.push_back({attributed_to(std::move(writer)), false});
    }
  }
  return writers;
}

}  // namespace projectgate::audit
