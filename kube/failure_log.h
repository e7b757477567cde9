#pragma once

#include <string>
#include <utility>

#include "base/error.h"
#include "base/log.h"

namespace projectgate::kube {

// For a task that is tried again and again: logs each cause of failure once, and then the recovery.
class FailureLog {
 public:
  explicit FailureLog(std::string task) : task_(std::move(task)) {}

  void failed(const Error& error) {
    std::string cause = describe(error);
    if (cause != cause_) log_warning("failed; will try again", {{"task", task_}, {"error", cause}});
    cause_ = std::move(cause);
  }
  void succeeded() {
    if (!std::exchange(cause_, {}).empty()) log_info("recovered", {{"task", task_}});
  }

 private:
  std::string task_;
  std::string cause_;
};

}  // namespace projectgate::kube
