#include "lint/infer/paths_read.h"

#include <set>

#include "lint/infer/jq_facts.h"

namespace projectgate::lint {
namespace {

// A list that the object lacks then gives no values, rather than an error.
std::string tolerating_missing_lists(std::string_view path) {
  std::string tolerant;
  bool in_string = false;
  for (std::size_t i = 0; i < path.size(); ++i) {
    tolerant += path[i];
    if (path[i] == '\\') {
      tolerant += path[++i];
    } else if (path[i] == '"') {
      in_string = !in_string;
    } else if (!in_string && tolerant.ends_with("[]")) {
      tolerant += '?';
    }
  }
  return tolerant;
}

}  // namespace

std::vector<std::string> paths_read(std::string_view jq, std::string_view defs) {
  const auto rule = parse_jq(jq);
  if (!rule) return {};
  const auto definitions = parse_own_defs(defs);
  const JqFacts facts = gather_facts(*rule, {.defs = definitions ? &*definitions : nullptr});

  // A value that the rule only passes through on its way to another is of no interest.
  std::set<std::string> left_out = {"."};
  for (const auto& value : facts.reads) {
    if (value.parent) left_out.insert(value.parent->path);
  }
  std::vector<std::string> paths;
  for (const auto& value : facts.reads) {
    if (left_out.insert(value.path).second) paths.push_back(tolerating_missing_lists(value.path));
  }
  return paths;
}

}  // namespace projectgate::lint
