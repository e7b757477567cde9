#include "live/listed_inventory.h"

#include "kube/list.h"

namespace projectgate::live {

kube::ApiResult<kube::Resource> resource_for(const kube::Discovery& discovery, const GroupKind& kind) {
  const kube::ServedResource* served = discovery.find_kind(kind.group, "", kind.kind);
  if (served != nullptr && served->supports("list") && served->supports("watch")) return served->resource;
  return kube::fail_with(404, fmt::format("the cluster serves no kind {} of the group {} that can be watched; correct "
                                          "the group and kind, or install its CRD first",
                                          kind.kind, json_quoted(kind.group)));
}

std::shared_ptr<const Inventory> listed_inventory(const kube::Client& client, std::shared_ptr<RuleEngine> engine) {
  const auto lister = [client](const GroupKind& of, const ListedInventory::Visit& visit) -> Result<void> {
    const kube::Resource resource = TRY(resource_for(TRY(kube::discover(client)), of));
    TRY(kube::list(client, {resource}, {.page_size = 100}, [&](const JsonView& item) {
      return kube::typed_view(resource, item, kube::served_nesting).map(visit);
    }));
    return {};
  };
  return std::make_shared<const ListedInventory>(lister, std::move(engine));
}

void use_listed_inventories(const kube::Client& gated, const kube::Client& hub, Snapshot& snapshot) {
  snapshot.inventory = listed_inventory(gated, snapshot.projects->shared_engine());
  snapshot.application_objects = listed_inventory(hub, snapshot.projects->shared_engine());
}

}  // namespace projectgate::live
