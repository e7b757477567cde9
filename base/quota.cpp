#include "base/quota.h"

namespace projectgate {

Quota::Share::Share(Quota& quota, std::size_t amount, std::chrono::milliseconds timeout)
    : quota_(quota), amount_(amount) {
  std::unique_lock lock(quota_.mutex_);
  const auto fits = [this] { return quota_.free_ >= amount_; };
  granted_ = fits() || (timeout.count() > 0 && quota_.returned_.wait_for(lock, timeout, fits));
  if (granted_) quota_.free_ -= amount_;
}

Quota::Share::~Share() {
  if (!granted_) return;
  const std::lock_guard lock(quota_.mutex_);
  quota_.free_ += amount_;
  quota_.returned_.notify_all();
}

}  // namespace projectgate
