#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "policy/request.h"

namespace projectgate::suite {

// Each verdict is exactly one of these, so a rule that only breaks cannot pass for one that denies.
enum class Expectation : std::uint8_t { allow, warn, deny, error };

std::string_view name_of(Expectation expectation);

// Globs that pick objects from a file.
struct Selector {
  std::string kind = "*";
  std::string namespace_name = "*";
  std::string name = "*";
};

struct Case {
  std::string name;
  Location where;

  std::vector<Document> objects;
  Selector selector;
  std::optional<Document> patch;
  std::optional<Document> old;
  Operation operation = Operation::create;
  std::string project;
  std::string namespace_name;
  std::string app;
  std::string server;
  std::string server_name;
  std::vector<Document> inventory;  // the cluster's other objects
  bool as_application = false;      // only the `applications` rules of an Application's own project judge it
  std::string user;
  std::optional<std::vector<std::string>> groups;
  std::optional<Timestamp> time;

  Expectation expectation = Expectation::allow;
  std::optional<std::set<std::string>> rules;  // exactly the rules with a finding
  std::string message;                         // part of some finding's message
};

// A PolicyTest, with the files that it names already read.
struct Suite {
  Location where;
  std::vector<Document> policies;
  std::vector<std::string> covers;  // the rule sets whose rules its cases should exercise
  std::vector<Case> cases;
};

// `document` should have its field lines. Paths in it are relative to its file.
Result<Suite> read_suite(const Document& document);

}  // namespace projectgate::suite
