#include <doctest/doctest.h>

#include "policy/jq/reach.h"
#include "policy/jq/source.h"

namespace projectgate::jq_reach_test {

// The paths at which the selection ends, with `*` after those that are taken whole.
std::string paths_of(const FieldSelection& selection, const std::string& path = "") {
  if (selection.whole) return path + "* ";
  std::string paths = selection.each ? paths_of(*selection.each, path + "[]") : "";
  for (const auto& [key, member] : selection.members) paths += paths_of(*member, fmt::format("{}.{}", path, key));
  return paths.empty() ? path + " " : paths;
}

JqReach reach_of_rule(std::string_view rule) {
  return reach_of(prepare_rule(rule, {}).value().text);
}

TEST_CASE("a rule reaches only the fields that it can read") {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> cases = {
      {".spec.replicas <= 3", ".spec.replicas* "},
      {".spec != null and .data", ".data .spec "},
      {R"(.metadata.labels["a/b"] == $project)", ".metadata.labels.a/b* "},
      {R"(all(.spec.ports[]; has("nodePort") | not))", ".spec.ports[].nodePort "},
      {".metadata.labels | keys == []", ".metadata.labels* "},
      {".data[$project] == 1", ".data* "},
      {"def f(g): .a | g; f(.b) > 1", ".a.b* "},
      {"tojson | length < 100", "* "},
      {"def f: .a | f; f", "* "},
      {"label $out | .a", "* "},
  };
  for (const auto& [rule, paths] : cases) CHECK(paths_of(reach_of_rule(rule).object) == paths);
}

TEST_CASE("the helpers leave the rest of an object unread") {
  const JqReach changed = reach_of_rule("changed(.spec.selector)");
  CHECK(paths_of(changed.object) == ".spec.selector* ");
  CHECK(paths_of(changed.old_object) == ".spec.selector* ");

  const std::string paths = paths_of(reach_of_rule(R"(all(images; image.tag != "latest" and glob("a/*")))").object);
  CHECK(paths.find(".spec.template.spec.containers[].image* ") != std::string::npos);
  CHECK(paths.find("metadata") == std::string::npos);
}

}  // namespace projectgate::jq_reach_test
