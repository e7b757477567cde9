#include <cstddef>
#include <cstdint>

#include "lint/infer/paths_read.h"
#include "lint/lint.h"
#include "policy/jq/reach.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const std::string jq(data, data + size);
  Policy policy;
  policy.lists[ListKind::require] = {Entry{.group = "apps", .kind = "*", .validations = {Validation{.jq = jq}}}};
  lint::lint_policy(policy, {});
  lint::paths_read(jq, jq);
  reach_of(jq);
  return 0;
}
