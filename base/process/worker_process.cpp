// The worker's own side of base/process/worker.h.
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <map>
#include <new>

#include "base/limits.h"
#include "base/process/worker.h"
#include "base/process/worker_frame.h"

namespace projectgate {
namespace {

std::map<std::string_view, WorkerRole::Handler>& worker_roles() {
  static std::map<std::string_view, WorkerRole::Handler> roles;
  return roles;
}

// A signal may end the worker at any moment, and then sends the reply as far as these two describe it.
std::string reply_storage;
std::atomic<const char*> reply_start;
std::atomic<std::size_t> reply_size;

bool send_reply(Ending ending) {
  return send_frame(worker_socket, {.ending = static_cast<std::uint32_t>(ending)}, {reply_start, reply_size});
}

void set_cpu_timer(std::uint64_t milliseconds) {
  const itimerval timer{{}, {static_cast<time_t>(milliseconds / 1000), static_cast<long>(milliseconds % 1000 * 1000)}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// The size of the address space, from how much more of it a known limit grants: an empty root has no /proc to ask.
[[maybe_unused]] std::uint64_t own_size(rlimit limit) {
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, rlim_t{64} * 1024 * limits::mib);
  setrlimit(RLIMIT_AS, &limit);
  std::uint64_t granted = 0;
  for (std::uint64_t step = std::bit_floor(limit.rlim_cur); step >= 4 * limits::kib; step /= 2) {
    void* const block = mmap(nullptr, granted + step, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED) continue;
    granted += step;
    munmap(block, granted);
  }
  return limit.rlim_cur - granted;
}

// Lets the process grow by `bytes` from its present size.
void allow_growth([[maybe_unused]] std::uint64_t bytes) {
#ifndef PROJECTGATE_SANITIZED
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0) end_worker(Ending::crashed);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, own_size(limit) + bytes);
  setrlimit(RLIMIT_AS, &limit);
#endif
}

void catch_endings() {
  struct sigaction action {};
  sigfillset(&action.sa_mask);
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int signal) { end_worker(signal == SIGPROF ? Ending::out_of_time : Ending::crashed); };
  // A stack overflow needs another stack to be reported from.
  static std::array<char, 256 * limits::kib> spare_stack;
  const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGPROF, SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) sigaction(signal, &action, nullptr);
  // The parent drains on these, and needs its workers for that.
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, SIG_IGN);
  std::set_new_handler([] { end_worker(Ending::out_of_memory); });
}

// True in the copy. CLONE_PARENT makes it a child of our parent, which can then kill and reap it like any other.
bool fork_onto(const Descriptor& socket) {
  // Where glibc keeps the thread's id, which fork() would renew. The kernel tells only the first worker, not a copy.
  static pid_t* kept_id = nullptr;
  if (kept_id == nullptr) prctl(PR_GET_TID_ADDRESS, &kept_id);
  const long pid = syscall(SYS_clone, CLONE_PARENT | SIGCHLD, nullptr, nullptr, nullptr, nullptr);
  if (pid == 0) {
    if (kept_id != nullptr) *kept_id = gettid();
    dup2(socket.get(), worker_socket);
  } else {
    send_frame(worker_socket, {.memory = static_cast<std::uint64_t>(std::max(pid, 0L))}, {});
  }
  return pid == 0;
}

[[noreturn]] void serve_calls(WorkerRole::Handler handle) {
  catch_endings();
  std::uint64_t allowed_growth = 0;
  for (Frame frame; receive_frame(worker_socket, frame); frame.passed.reset()) {
    reply_size = 0;
    if (frame.passed) {
      if (fork_onto(frame.passed)) allowed_growth = 0;
      continue;
    }
    if (std::exchange(allowed_growth, frame.header.memory) != frame.header.memory) allow_growth(allowed_growth);
    set_cpu_timer(std::max<std::uint64_t>(frame.header.milliseconds, 1));
    handle(frame.body);
    set_cpu_timer(0);
    if (!send_reply(Ending::finished)) break;
  }
  _exit(0);
}

}  // namespace

WorkerRole::WorkerRole(const char* name, Handler handle) : name_(name) {
  worker_roles().emplace(name, handle);
}

void become_worker_if_asked(int argc, char** argv) {
  if (argc != 3 || argv[1] != worker_flag) return;
  const auto role = worker_roles().find(argv[2]);
  if (role != worker_roles().end()) serve_calls(role->second);
}

void append_reply(std::string_view bytes) {
  const std::size_t size = reply_size;
  if (size + bytes.size() > reply_storage.size()) {
    std::string larger(std::max(size + bytes.size(), 2 * size + limits::kib), '\0');
    std::copy_n(reply_storage.data(), size, larger.data());
    reply_start = larger.data();
    reply_storage.swap(larger);
  }
  std::copy(bytes.begin(), bytes.end(), reply_storage.data() + size);
  reply_size = size + bytes.size();
}

void end_worker(Ending ending) {
  set_cpu_timer(0);
  send_reply(ending);
  _exit(1);
}

}  // namespace projectgate
