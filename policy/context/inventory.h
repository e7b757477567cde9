#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "policy/context/object_table.h"

namespace projectgate {

// How long a caller can wait for an inventory that follows a cluster.
enum class Waiting : std::uint8_t {
  none,
  for_load,    // for a watch that has only just begun or broken
  for_object,  // also for the named object, which must exist: not to find it is then an error
};

// The objects of a cluster, as rules may read them. Safe to use from many threads.
class Inventory {
 public:
  virtual ~Inventory() = default;

  // Fails if it cannot tell. It never gives an empty list in place of that.
  virtual Result<KeptObjects> find(const SharedSource& source, const ObjectFilter& filter, Waiting waiting) const = 0;
};

// Lists a kind when a rule first reads it, and does not follow changes.
class ListedInventory final : public Inventory {
 public:
  using Visit = std::function<void(const JsonView& object)>;
  // Calls `visit` with each object of the kind. Of two with one name, the later counts.
  using Lister = std::function<Result<void>(const GroupKind&, const Visit&)>;

  ListedInventory(Lister lister, std::shared_ptr<RuleEngine> engine)
      : lister_(std::move(lister)), engine_(std::move(engine)) {}

  Result<KeptObjects> find(const SharedSource& source, const ObjectFilter& filter, Waiting waiting) const override;
  // Valid for as long as the inventory is.
  Result<const ObjectTable*> table(const SharedSource& source) const;

 private:
  struct Listed {
    SharedSource source;  // its id is unique only while it lives
    Result<ObjectTable> table;
  };

  Lister lister_;
  std::shared_ptr<RuleEngine> engine_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Listed> listed_;
};

// Of objects that are as admission would see them.
std::shared_ptr<const ListedInventory> inventory_of(std::vector<JsonView> objects, std::shared_ptr<RuleEngine> engine);

// What is about to change in a cluster: a plan, or the manifests that are being checked.
struct Overlay {
  std::shared_ptr<const ListedInventory> written;
  std::shared_ptr<const ListedInventory> removed = {};  // may be null
  bool is_bare = false;  // `written` holds manifests that were not applied to their live objects
};

}  // namespace projectgate
