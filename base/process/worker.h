#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/process/descriptor.h"

// Untrusted code runs in worker processes: this same program, started again with an empty environment.
namespace projectgate {

// Time is CPU time, so a busy or throttled machine does not turn good rules into errors.
struct Budget {
  std::chrono::milliseconds time;
  std::size_t memory;
};

enum class Ending : std::uint8_t {
  finished,
  out_of_time,
  out_of_memory,
  crashed,
  lost,  // ended from outside, through no fault of the request
};

struct Reply {
  Ending ending = Ending::lost;
  std::string bytes;  // after any other ending than `finished`, what the handler had appended by then
};

// A kind of worker. Define each as a constant at namespace scope. `handle` runs in the worker, once per call, and
// answers through append_reply().
class WorkerRole {
 public:
  using Handler = void (*)(std::string_view request);

  WorkerRole(const char* name, Handler handle);
  const char* name() const { return name_; }

 private:
  const char* name_;
};

// One worker process, killed on destruction. One thread at a time may use it.
class Worker {
 public:
  static Result<Worker> start(const WorkerRole& role);
  Worker(Worker&& other) noexcept;
  Worker& operator=(Worker&& other) noexcept;
  ~Worker();

  // After any other ending than `finished` the process is gone.
  Reply call(std::string_view request, const Budget& budget);
  // A second worker with all of this one's state, sharing its memory until either writes to it.
  Result<Worker> fork();
  bool is_alive() const { return pid_ != 0; }

 private:
  Worker(pid_t pid, Descriptor socket);
  void wait_at_most(std::chrono::milliseconds time);
  int end();

  pid_t pid_;
  Descriptor socket_;
  std::chrono::milliseconds timeout_{0};
};

// The first thing that main() calls. In a worker it never returns.
void become_worker_if_asked(int argc, char** argv);

// For handlers only.
void append_reply(std::string_view bytes);
[[noreturn]] void end_worker(Ending ending);

}  // namespace projectgate
