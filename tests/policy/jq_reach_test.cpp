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

TEST_CASE("bounds, patterns and long lists select no more than they read") {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> cases = {
      {".a[.b:.c] == []", ".a* .b* .c* "},
      {".spec as {a: [$x], $b} | $x == $b", ".spec.a* .spec.b* "},
      {".spec | {a, b: .c.d}", ".spec.a* .spec.c.d* "},
      {R"(.["\u0061"]["é"] == 1)", ".a.é "},
      {"(try (.a | tonumber) catch -1) < 5", ".a* "},
      {"changed(.a) or (try (.b | tonumber) catch 0) < 5", ".a* .b* "},
      {".a and (.b as $x | $x.c)", ".a .b.c "},
      {".a and .b as $x | $x.c", ".a .b.c "},
      {"try .a as $x | $x.b", ".a.b* "},
      {"def __try: .b; .a[__try:] == []", ".a* .b* "},
  };
  for (const auto& [rule, paths] : cases) CHECK(paths_of(reach_of_rule(rule).object) == paths);

  std::string many = "0";
  for (int i = 1; i < 2000; ++i) many += fmt::format(", {}", i);
  CHECK(paths_of(reach_of_rule(fmt::format(".a | IN({})", many)).object) == ".a* ");
}

TEST_CASE("what jq's versions read differently, or is too deep or too costly, selects everything") {
  std::string doubling = "def f0: .a;";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("def f{0}: f{1}, f{1};", i, i - 1);
  const std::string rules[] = {
      "-.a * .b",
      ".a as [$x] ?// $x | $x",
      doubling + "f39",
      std::string(300, '(') + ".a" + std::string(300, ')'),
  };
  for (const std::string& rule : rules) {
    CAPTURE(rule);
    const JqReach reach = reach_of_rule(rule);
    CHECK((reach.object.whole && reach.old_object.whole));
  }
}

}  // namespace projectgate::jq_reach_test
