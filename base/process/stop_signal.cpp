#include "base/process/stop_signal.h"

#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <ctime>

namespace projectgate {
namespace {

// A handler rather than a blocked signal, which child processes would inherit.
sem_t stop_signals;

void count_stop_signal(int /*signal*/) {
  sem_post(&stop_signals);
}

}  // namespace

void catch_stop_signals() {
  sem_init(&stop_signals, 0, 0);
  struct sigaction action {};
  action.sa_handler = count_stop_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
}

void wait_for_stop_signal() {
  while (!wait_for_stop_signal(std::chrono::hours(1))) {
  }
}

bool wait_for_stop_signal(std::chrono::milliseconds time) {
  const std::chrono::nanoseconds end = std::chrono::system_clock::now().time_since_epoch() + time;
  const timespec deadline = {.tv_sec = end.count() / std::nano::den, .tv_nsec = end.count() % std::nano::den};
  while (sem_timedwait(&stop_signals, &deadline) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace projectgate
