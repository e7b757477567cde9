#pragma once

#include <map>
#include <memory>

#include "diff/context.h"
#include "diff/report/report.h"

namespace projectgate::diff {

// An Application among the manifests of either side, or of both.
struct ChildApplication {
  std::shared_ptr<const Json> live;
  std::shared_ptr<const Json> proposed;
};

struct ApplicationPreview {
  ApplicationReport report;
  std::map<std::string, ChildApplication> children;  // by "namespace/name"
  std::map<std::string, ChildApplication> sets;      // the same of ApplicationSets
};

// Only the children and sets of an Application that does not change. It asks for no access, and judges nothing.
Result<ApplicationPreview> render_children(const Context& context, Workspace& workspace, const Json& live);

// Authorizes, filters, renders and compares one Application. Either side may be null.
kube::ApiResult<ApplicationPreview> preview_application(const Context& context, Workspace& workspace, const Json& live,
                                                        const Json& proposed);

}  // namespace projectgate::diff
