#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "policy/model/project_index.h"
#include "policy/verdict.h"

namespace projectgate::suite {

// Which validations the cases of any number of suites have exercised.
class Coverage {
 public:
  struct Gap {
    std::string rule;
    Location where;
    bool ran = false;  // but never counted against an object
  };

  // Expects cases for every validation, apart from those of rule sets that are not in `rule_sets`.
  void expect(const ProjectIndex& projects, std::span<const std::string> rule_sets);
  void record(const Verdict& verdict);

  std::vector<Gap> gaps() const;

 private:
  struct Seen {
    Gap gap;
    bool expected = false;
    bool objected = false;
  };

  Seen& seen(const Policy* policy, const Entry& entry, const Validation& validation);
  void expect(const Policy* policy, const EntryLists& lists, std::span<const std::string> rule_sets);

  // By file, owner, name and text. Suites that share a policy file share its rules, and a named rule that stands
  // in several entries is one rule.
  std::map<std::array<std::string, 4>, Seen> rules_;
};

}  // namespace projectgate::suite
