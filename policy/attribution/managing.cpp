#include "policy/attribution/managing.h"

#include "policy/attribution/inquiry.h"

namespace projectgate {

std::vector<Candidate> managing(const Request& request, const Snapshot& snapshot) {
  const Inquiry inquiry(request, Role::controller, snapshot);
  std::vector<Candidate> candidates;
  for (const Application* manager : managers_of(inquiry)) candidates.push_back(inquiry.candidate(*manager, {}));
  return candidates;
}

}  // namespace projectgate
