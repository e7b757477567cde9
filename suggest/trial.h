#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "suggest/sample.h"

// Finds out which built-in rule sets the objects pass, by judging them under each.
namespace projectgate::suggest {

// A rule set, with the parameters under which it is tried.
struct Setting {
  std::string_view rule_set;
  std::string_view param = {};  // a line of YAML
};

struct TriedSetting {
  Setting setting;
  std::vector<const UsedObject*> selected = {};  // what its entries select
  std::vector<std::string> violators = {};
  std::set<std::string> broken_rules = {};
};

struct Trial {
  std::vector<Setting> passed;       // the strictest of each ladder that selects anything
  std::vector<TriedSetting> failed;  // of each ladder, the next stricter set
  std::vector<const UsedObject*> with_images;
  std::vector<const UsedObject*> with_hosts;
  Snapshot snapshot;  // keeps the sets compiled
};

// The result points into `sample`.
Result<Trial> try_rule_sets(const Sample& sample, const std::shared_ptr<RuleEngine>& engine);

}  // namespace projectgate::suggest
