#include "audit/snapshots.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "audit/applications.h"
#include "base/ranges.h"
#include "live/cluster_snapshot.h"
#include "live/listed_inventory.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"

namespace projectgate::audit {
namespace {

bool has_unenforced_rule(const Policy& policy) {
  const auto is_unenforced = [](const Entry& entry) { return entry.mode.value_or(Mode::enforce) != Mode::enforce; };
  return policy.mode != Mode::enforce || std::ranges::any_of(all_list_kinds, [&](ListKind list) {
           return std::ranges::any_of(policy.lists.entries(list), is_unenforced);
         });
}

// One without rules is how the deletion of a policy is proposed, and is meant to do nothing.
bool lacks_project(const Policy& policy, const ProjectIndex& index) {
  const auto is_written = [&](ListKind list) { return policy.lists[list].has_value(); };
  const bool has_rules =
      std::ranges::any_of(all_list_kinds, is_written) || !policy.allows_adoption || !policy.secrets.empty();
  return has_rules &&
         std::ranges::none_of(index.projects(), [&](const auto& each) { return covers(policy, each.second.project); });
}

void allow_existing_violations(std::vector<Document>& documents, const std::set<std::string>& policies) {
  for (Document& document : documents) {
    if (!is_project_policy(document.value()) || !policies.contains("ProjectPolicy/" + name_in(document.value())))
      continue;
    Json policy = document.value();
    // A misplaced namesake was never read, and may hold anything.
    if (!policy["spec"].is_object()) continue;
    policy["spec"]["existingViolations"] = "allow";
    document = make_document(std::move(policy), document.locate(""));
  }
}

Result<Proposal> load_proposal(std::vector<Document> documents, std::span<const Document> proposal,
                               const GateOptions& options, const std::shared_ptr<RuleEngine>& engine) {
  const auto decides = [](const Document& each) {
    return is_app_project(each.value()) || is_project_policy(each.value()) || is_argocd_cm(each.value());
  };
  if (std::ranges::none_of(proposal, decides)) return fail("-p names no AppProject and no ProjectPolicy");
  // Loaded alone first, to tell its problems from the cluster's, and since a misplaced policy replaces nothing.
  const Snapshot alone = TRY(make_snapshot(proposal, options, engine));
  TRY(refuse_problems(alone.projects->problems()));

  std::erase_if(documents, [&](const Document& document) {
    const std::string name = name_in(document.value());
    if (is_app_project(document.value())) return alone.projects->find(name) != nullptr;
    return is_project_policy(document.value()) &&
           std::ranges::count(alone.projects->policies(), name, &Policy::name) > 0;
  });
  append(documents, proposal);  // of two argocd-cm, the last one counts
  Proposal loaded{TRY(make_snapshot(documents, options, engine))};
  for (const Policy& policy : alone.projects->policies()) {
    if (lacks_project(policy, *loaded.snapshot.projects)) loaded.policies_without_project.push_back(policy.name);
    if (has_unenforced_rule(policy)) loaded.unenforced.insert(owner_name("", &policy));
  }
  if (!loaded.unenforced.empty()) {
    allow_existing_violations(documents, loaded.unenforced);
    loaded.lenient = TRY(make_snapshot(documents, options, engine));
  }
  return loaded;
}

void share_cluster(const Snapshot& from, Snapshot& to) {
  to.applications = from.applications;
  to.inventory = from.inventory;
  to.application_objects = from.application_objects;
}

}  // namespace

Result<Snapshots> fetch_snapshots(const kube::Client& cluster, const kube::Client& hub, const GateOptions& options,
                                  std::span<const Document> proposal, const std::shared_ptr<RuleEngine>& engine) {
  const auto documents = TRY(live::fetch_policy_documents(hub, options.argocd_namespace));
  Snapshots snapshots{TRY(make_snapshot(documents, options, engine))};
  if (!proposal.empty()) snapshots.proposed = TRY(load_proposal(documents, proposal, options, engine));

  Snapshot& current = snapshots.current;
  TRY(for_each_application(hub, options.argocd_namespace, [&](const JsonView& application) {
    current.applications.put(read_application(application));
    snapshots.created_namespaces.add(application, current);
    return Result<void>{};
  }));
  live::use_listed_inventories(cluster, hub, current);
  for (auto* inventory : {&current.inventory, &current.application_objects}) {
    *inventory = snapshots.inventories.emplace_back(std::make_shared<const CheckedInventory>(*inventory));
  }
  if (auto& proposed = snapshots.proposed) {
    share_cluster(current, proposed->snapshot);
    if (proposed->lenient) share_cluster(current, *proposed->lenient);
  }
  return snapshots;
}

}  // namespace projectgate::audit
