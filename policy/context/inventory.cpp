#include "policy/context/inventory.h"

namespace projectgate {

Result<const ObjectTable*> ListedInventory::table(const SharedSource& source) const {
  const std::lock_guard lock(mutex_);
  const auto [found, is_new] = listed_.try_emplace(source->id, Listed{source, {}});
  Result<ObjectTable>& table = found->second.table;
  if (is_new) {
    const auto listed =
        lister_(source->of, [&](const JsonView& each) { table->put(keep_object(each, *source, *engine_)); });
    if (!listed) table = tl::unexpected(listed.error());
  }
  if (!table) return tl::unexpected(table.error());
  return &*table;
}

Result<KeptObjects> ListedInventory::find(const SharedSource& source, const ObjectFilter& filter, Waiting) const {
  return TRY(table(source))->find(filter);
}

std::shared_ptr<const ListedInventory> inventory_of(std::vector<JsonView> objects, std::shared_ptr<RuleEngine> engine) {
  const auto lister = [objects = std::move(objects)](const GroupKind& of, const ListedInventory::Visit& visit) {
    for (const JsonView& object : objects) {
      if (key_of(object).is(of.group, of.kind)) visit(object);
    }
    return Result<void>();
  };
  return std::make_shared<const ListedInventory>(lister, std::move(engine));
}

}  // namespace projectgate
