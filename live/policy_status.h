#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "base/pause.h"
#include "kube/client.h"
#include "live/object_watches.h"
#include "live/watched_documents.h"
#include "policy/model/project_index.h"

namespace projectgate::live {

// Writes into each ProjectPolicy's status whether it can be used, which projects it covers and which of its exceptions
// need a look, on a thread of its own.
class PolicyStatusWriter {
 public:
  PolicyStatusWriter(const kube::Client& client, std::function<bool()> is_leader);

  // `policies` are the objects that `index`, a revised one, was made of.
  void report(std::shared_ptr<const ProjectIndex> index, DocumentsByName policies, SourceProblems source_problems);

 private:
  struct Report {
    std::shared_ptr<const ProjectIndex> index;
    DocumentsByName policies;
    SourceProblems source_problems;
  };
  static std::set<std::string> policies_to_check(const Report& report, const Report* written);
  void run(const kube::Client& client, const std::stop_token& stop);

  std::function<bool()> is_leader_;
  std::mutex mutex_;
  std::shared_ptr<const Report> latest_;
  Wakeup wakeup_;
  std::jthread thread_;
};

}  // namespace projectgate::live
