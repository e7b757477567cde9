#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "base/process/descriptor.h"

namespace projectgate::https {

// The open connections of a server, each with its thread.
class Connections {
 public:
  class Connection {
   public:
    int socket() const { return socket_.get(); }
    // An idle connection may be dismissed, which reads as the peer's close. It starts idle.
    void set_idle() { idle_since_ = std::chrono::steady_clock::now(); }
    void set_busy() { idle_since_ = busy; }

   private:
    friend class Connections;
    static constexpr auto busy = std::chrono::steady_clock::time_point::max();

    Descriptor socket_;
    std::atomic<std::chrono::steady_clock::time_point> idle_since_ = std::chrono::steady_clock::now();
    bool dismissed_ = false;
    std::thread thread_;
  };

  Connections(std::size_t limit, std::function<void(Connection&)> serve) : limit_(limit), serve_(std::move(serve)) {}

  // Serves the socket on a new thread. At the limit the longest idle connection makes way; with none, closes it.
  void add(Descriptor socket);
  // Dismisses each connection once it is idle, and waits for all to end.
  void drain();

 private:
  void run(std::list<Connection>::iterator connection);
  void dismiss(Connection& connection);
  bool dismiss_longest_idle();

  std::size_t limit_;
  std::function<void(Connection&)> serve_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::list<Connection> open_;
  std::size_t dismissed_ = 0;  // of those in open_
  std::thread last_ended_;     // joined by the next to end
};

}  // namespace projectgate::https
