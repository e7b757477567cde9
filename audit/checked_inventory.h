#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "audit/judgement.h"
#include "policy/context/inventory.h"

namespace projectgate::audit {

// Remembers the kinds that rules asked for in vain. A rule that is an error for want of one says nothing about the
// object, so the audit is incomplete.
class CheckedInventory final : public Inventory {
 public:
  explicit CheckedInventory(std::shared_ptr<const Inventory> listed) : listed_(std::move(listed)) {}

  Result<KeptObjects> find(const SharedSource& source, const ObjectFilter& filter, Waiting waiting) const override;
  // One for each kind.
  std::vector<Gap> gaps() const;

 private:
  std::shared_ptr<const Inventory> listed_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> failures_;  // by kind
};

}  // namespace projectgate::audit
