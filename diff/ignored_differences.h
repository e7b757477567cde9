#pragma once

#include <memory>
#include <string>
#include <vector>

#include "diff/context.h"

namespace projectgate::diff {

// The `ignoreDifferences` of one Application and of argocd-cm. An expression that fails is passed over, with a warning.
class IgnoredDifferences {
 public:
  IgnoredDifferences(const Context& context, const Json& application, std::vector<std::string>& warnings);

  // `object` as Argo CD compares it.
  Json without_ignored(const ObjectKey& key, Json object) const;
  // `manifest` as Argo CD applies it under RespectIgnoreDifferences: its ignored fields are those of `live`.
  Json with_live_values(const ObjectKey& key, const Json& manifest, const Json& live) const;
  // Whether an entry names fields by their manager, which neither of the above follows.
  bool names_managers(const ObjectKey& key) const;

 private:
  struct Item {
    IgnoredDifference plain;
    std::vector<std::string> expressions;
    std::vector<Rule> path_finders = {};  // one for each expression
    bool names_managers = false;
  };

  void add(SelectedObject objects, const Json& fields);
  void add_customizations(const std::map<std::string, std::string>& argocd_cm);
  void erase_found(const Item& item, std::size_t index, Json& object) const;

  std::shared_ptr<RuleEngine> engine_;
  std::vector<Item> items_;
  std::vector<std::string>& warnings_;
};

}  // namespace projectgate::diff
