#pragma once

#include <cstdint>

#include "base/process/worker.h"

// The worker that holds libjq. Its messages, in the terms of base/json/packed.h:
//
//   compile  count, ids of programs to forget; id; the program's text
//            -> nothing, or the text of the compiler's first error
//   run      ReplyOptions; object; old object; operation, user; count, groups; namespace; whether the RuleAddress of
//              `__pod` follows; count of chains, each:
//              whether new variables follow (project, app, params; count, each a RuleVariable and its value);
//              stop_early; skip_if_holds; count, each a RuleAddress and whether the rule gets $__pod
//            -> for each rule in turn, a RuleResult's kind and text
namespace projectgate {

enum class JqMessage : std::uint8_t { compile, run };

struct ReplyOptions {
  std::uint8_t want_values;
  std::uint8_t hide_errors;
};

struct RuleAddress {
  std::uint32_t program;
  std::uint32_t number;
};

const WorkerRole& jq_worker_role();

}  // namespace projectgate
