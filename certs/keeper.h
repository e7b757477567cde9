#pragma once

#include <functional>
#include <thread>

#include "base/pause.h"
#include "certs/store.h"
#include "kube/watch.h"

namespace projectgate::certs {

// A replica's part in self-managed certificates, on a thread of its own: it serves what the Secret holds, puts the
// caBundle back when that is wiped and, while it leads, rotates.
class Keeper {
 public:
  Keeper(const kube::Client& client, const StoreOptions& options, std::function<bool()> is_leader,
         std::function<Result<void>(const KeyPair&)> serve);

 private:
  void run(Store store, std::chrono::milliseconds poll, const std::stop_token& stop);

  std::function<bool()> is_leader_;
  std::function<Result<void>(const KeyPair&)> serve_;
  Wakeup changed_;
  kube::Watch secret_watch_;
  kube::Watch configuration_watch_;
  std::optional<kube::Watch> mutating_watch_;
  std::jthread thread_;
};

}  // namespace projectgate::certs
