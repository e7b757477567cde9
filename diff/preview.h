#pragma once

#include "diff/context.h"

namespace projectgate::diff {

constexpr int default_depth = 5;
constexpr int deepest_depth = 20;

struct Proposal {
  const Json& application;
  // "name" or "namespace/name" of the live Application, if that is not the proposal's own.
  std::string live_name = {};
  int depth = 0;  // how many levels of child Applications to follow
};

// See report_json(). The error's status is 403 if the caller may not see the Application.
kube::ApiResult<Json> preview(const Context& context, const Proposal& proposal);

}  // namespace projectgate::diff
