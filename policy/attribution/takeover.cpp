#include <algorithm>

#include "policy/attribution/inquiry.h"
#include "policy/decide.h"

namespace projectgate {

bool is_entitled(const Inquiry& inquiry, const Application& application) {
  if (!inquiry.argocd_admits(application)) return false;
  Request creation = inquiry.request;
  creation.operation = Operation::create;
  creation.subresource.clear();
  if (!creation.old_object.is_null()) creation.object = creation.old_object;
  creation.old_object = {};
  const Verdict verdict =
      decide(creation, attributed_to(inquiry.candidate(application, "resources")), inquiry.snapshot);
  // A rule that errs or runs out of time must not cost an owner its object.
  return std::none_of(verdict.findings.begin(), verdict.findings.end(), [](const Finding& finding) {
    return finding.outcome == Outcome::fail && finding.mode == Mode::enforce;
  });
}

std::vector<const Application*> managers_of(const Inquiry& inquiry) {
  const JsonView& object = inquiry.request.old_object;
  const Application* stamped = inquiry.request.is_crd() ? nullptr : inquiry.stamped_on(object, inquiry.key);
  if (stamped != nullptr) {
    // Children inherit labels, and a tenant annotates the Namespace that Argo CD makes for it.
    const bool inherited = inquiry.snapshot.settings.tracking == TrackingMethod::label &&
                           !object["metadata"]["ownerReferences"].items().empty();
    if (stamped->lists(inquiry.hash) || (inquiry.is_tracked_kind() && !inherited)) return {stamped};
  }
  if (inquiry.is_tracked_kind()) return {};
  return inquiry.listing(inquiry.key);
}

}  // namespace projectgate
