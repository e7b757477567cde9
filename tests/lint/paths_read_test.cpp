#include "lint/infer/paths_read.h"

#include <doctest/doctest.h>

#include "base/text.h"

namespace projectgate::paths_read_test {

TEST_CASE("the paths that a rule reads are expressions of their own") {
  const std::pair<const char*, const char*> cases[] = {
      {".spec.replicas <= $params.most and .spec.replicas > 0", ".spec.replicas; $params.most"},
      {".spec | .a == 1 and .b[0].c == 2", ".spec.a; .spec.b[0].c"},
      {R"(.metadata.labels["a[]"] == $project)", R"(.metadata.labels["a[]"]; $project)"},
      {"all((.spec.rules // [])[]; .host != null)", ".spec.rules[]?.host"},
      {"all(images; startswith(\"x\"))", "images"},
      {"all(containers; .resources.limits | has(\"cpu\"))", "containers | .resources.limits.cpu"},
      {".spec as $spec | $spec.size != $oldObject.spec.size", ".spec.size; $oldObject.spec.size"},
      {"small(.spec.size)", ".spec.size"},
      {".data[.metadata.name].x == 1", ".data; .metadata.name"},
      {".a[.from:.to] == []", ".a; .from; .to"},
      {".spec as {size: $size} | $size > 1", ".spec.size"},
      {"label $out | .a, break $out", ".a"},
      {"true", ""},
      {".spec | (", ""},
  };
  for (const auto& [rule, expected] : cases) {
    const std::string jq = rule;
    CAPTURE(jq);
    CHECK(join(lint::paths_read(jq, "def small(f): f < 5;"), "; ") == std::string(expected));
  }
}

}  // namespace projectgate::paths_read_test
