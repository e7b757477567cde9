#include "https/connections.h"

#include <sys/socket.h>

#include <system_error>

#include "base/log.h"

namespace projectgate::https {

void Connections::add(Descriptor socket) {
  const std::lock_guard lock(mutex_);
  if (open_.size() - dismissed_ >= limit_ && (dismissed_ >= limit_ || !dismiss_longest_idle())) return;
  const auto connection = open_.emplace(open_.end());
  connection->socket_ = std::move(socket);
  try {
    connection->thread_ = std::thread(&Connections::run, this, connection);
  } catch (const std::system_error& error) {
    log_error("cannot start a thread for a connection", {{"error", error.what()}});
    open_.erase(connection);
    dismiss_longest_idle();
  }
}

void Connections::run(std::list<Connection>::iterator connection) {
  try {
    serve_(*connection);
  } catch (const std::exception& error) {
    log_error("connection failed", {{"error", error.what()}});
  }
  std::unique_lock lock(mutex_);
  std::thread earlier = std::exchange(last_ended_, std::move(connection->thread_));
  if (connection->dismissed_) --dismissed_;
  open_.erase(connection);
  if (open_.empty()) emptied_.notify_all();
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

void Connections::dismiss(Connection& connection) {
  if (connection.dismissed_ || connection.idle_since_.load() == Connection::busy) return;
  // A request that has just arrived can still be read and answered.
  shutdown(connection.socket(), SHUT_RD);
  connection.dismissed_ = true;
  ++dismissed_;
}

bool Connections::dismiss_longest_idle() {
  Connection* longest = nullptr;
  auto earliest = Connection::busy;
  for (Connection& connection : open_) {
    const auto since = connection.idle_since_.load();
    if (connection.dismissed_ || since >= earliest) continue;
    earliest = since;
    longest = &connection;
  }
  if (longest != nullptr) dismiss(*longest);
  return longest != nullptr;
}

void Connections::drain() {
  std::unique_lock lock(mutex_);
  while (!open_.empty()) {
    for (Connection& connection : open_) dismiss(connection);
    emptied_.wait_for(lock, std::chrono::milliseconds(20));
  }
  std::thread last = std::move(last_ended_);
  lock.unlock();
  if (last.joinable()) last.join();
}

}  // namespace projectgate::https
