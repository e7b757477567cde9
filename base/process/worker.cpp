#include "base/process/worker.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/process/own_program.h"
#include "base/process/spawn.h"
#include "base/process/worker_frame.h"

namespace projectgate {
namespace {

struct SocketPair {
  Descriptor ours;
  Descriptor theirs;
};

Result<SocketPair> make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail("cannot start a worker: {}", std::strerror(errno));
  }
  return SocketPair{Descriptor(ends[0]), Descriptor(ends[1])};
}

// The worker enforces its budget itself. This is for one that was stopped or is starved.
std::chrono::milliseconds timeout_for(std::chrono::milliseconds time) {
  return (std::chrono::seconds(3) + 8 * time) * instrumentation_slowdown;
}

}  // namespace

Result<Worker> Worker::start(const WorkerRole& role) {
  SocketPair sockets = TRY(make_socket_pair());
  // It can be neither read nor written. Not /dev/null, which an empty root lacks.
  const Descriptor nothing(open("/", O_PATH | O_CLOEXEC));
  // libjq loads $HOME/.jq. ASan's own memory makes an address space limit useless, so it gets limits of its own.
  std::vector<std::string> environment = {"HOME=/nonexistent", "TZ=UTC"};
  // A call frees thousands of small blocks that the next one wants again; glibc would keep 7 of each size.
  environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.tcache_count=2048");
#ifdef PROJECTGATE_SANITIZED
  environment.emplace_back("ASAN_OPTIONS=max_allocation_size_mb=256:allocator_may_return_null=1:quarantine_size_mb=8");
  const int error_output = STDERR_FILENO;
#else
  const int error_output = nothing.get();  // what libjq prints as it dies may quote a Secret
#endif
  const pid_t pid = TRY(spawn({own_program(),
                               {"projectgate", std::string(worker_flag), role.name()},
                               environment,
                               "/",
                               {nothing.get(), nothing.get(), error_output, sockets.theirs.get()}}));
  return Worker(pid, std::move(sockets.ours));
}

Worker::Worker(pid_t pid, Descriptor socket) : pid_(pid), socket_(std::move(socket)) {}

Worker::Worker(Worker&& other) noexcept
    : pid_(std::exchange(other.pid_, 0)), socket_(std::move(other.socket_)), timeout_(other.timeout_) {}

Worker& Worker::operator=(Worker&& other) noexcept {
  std::swap(pid_, other.pid_);
  std::swap(socket_, other.socket_);
  std::swap(timeout_, other.timeout_);
  return *this;
}

Worker::~Worker() {
  end();
}

int Worker::end() {
  if (pid_ == 0) return 0;
  kill(pid_, SIGKILL);
  socket_.reset();
  return reap(std::exchange(pid_, 0));
}

void Worker::wait_at_most(std::chrono::milliseconds time) {
  if (std::exchange(timeout_, time) == time) return;
  const timeval limit{time.count() / 1000, time.count() % 1000 * 1000};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

Reply Worker::call(std::string_view request, const Budget& budget) {
  wait_at_most(timeout_for(budget.time));
  const FrameHeader header{.milliseconds = static_cast<std::uint64_t>(budget.time.count() * instrumentation_slowdown),
                           .memory = budget.memory};
  Frame frame;
  if (!send_frame(socket_.get(), header, request) || !receive_frame(socket_.get(), frame)) {
    const bool silent = errno == EAGAIN;
    const bool killed = end() == 128 + SIGKILL;
    return {silent ? Ending::out_of_time : killed ? Ending::lost : Ending::crashed};
  }
  const auto ending = static_cast<Ending>(std::min(frame.header.ending, static_cast<std::uint32_t>(Ending::crashed)));
  if (ending != Ending::finished) end();
  return {ending, std::move(frame.body)};
}

Result<Worker> Worker::fork() {
  SocketPair sockets = TRY(make_socket_pair());
  wait_at_most(timeout_for({}));
  Frame frame;
  if (!send_frame(socket_.get(), {}, {}, sockets.theirs.get()) || !receive_frame(socket_.get(), frame)) {
    end();
    return fail("cannot start a worker: the one to copy is gone");
  }
  if (frame.header.memory == 0) return fail("cannot start a worker: the system is out of processes or memory");
  return Worker(static_cast<pid_t>(frame.header.memory), std::move(sockets.ours));
}

}  // namespace projectgate
