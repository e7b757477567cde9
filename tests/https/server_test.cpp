#include "https/server.h"

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <sys/socket.h>

#include <array>
#include <condition_variable>
#include <mutex>
#include <stdexcept>

#include "base/process/descriptor.h"
#include "https/listener.h"

namespace projectgate::https::server_test {

using namespace std::chrono_literals;

// A plain HTTP server whose /hold answers only after release().
class TestServer {
 public:
  explicit TestServer(ServerOptions options) {
    options.address = "127.0.0.1:0";
    options.tls = false;
    server_ = std::move(Server::bind(options).value());
    server_->start({{"POST", "/echo", echo},
                    {"POST", "/throw", [](const Request&) -> Response { throw std::runtime_error("private"); }},
                    {"POST", "/hold", [this](const Request&) { return hold(); }}});
  }
  ~TestServer() { release(); }

  int port() const { return std::stoi(parse_listen_address(server_->address())->port); }
  void await_held(int count) {
    std::unique_lock lock(mutex_);
    REQUIRE(changed_.wait_for(lock, 60s, [&] { return held_ == count; }));
  }
  void release() {
    const std::lock_guard lock(mutex_);
    released_ = true;
    changed_.notify_all();
  }

 private:
  static Response echo(const Request& request) {
    return text_response(200, fmt::format("{} {} {}", request.parameter("q"), request.header("x-tag"), request.body()));
  }
  Response hold() {
    std::unique_lock lock(mutex_);
    ++held_;
    changed_.notify_all();
    changed_.wait(lock, [this] { return released_; });
    return text_response(200, "released");
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  int held_ = 0;
  bool released_ = false;
  std::unique_ptr<Server> server_;
};

class TestClient {
 public:
  explicit TestClient(const TestServer& server) {
    const sockaddr_in address = {AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
    const timeval patience = {60, 0};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    REQUIRE(connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }

  TestClient& write(std::string_view text) {
    send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
    return *this;
  }
  TestClient& post(std::string_view path, std::size_t size = 2) {
    return write(fmt::format("POST {} HTTP/1.1\r\nX-Tag: tag\r\nContent-Length: {}\r\n\r\n{}", path, size,
                             std::string(size, 'x')));
  }
  // A short response, which comes in one piece, or "closed".
  std::string read() {
    std::array<char, 4096> bytes{};
    const ssize_t size = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (size > 0) return {bytes.data(), static_cast<std::size_t>(size)};
    return size < 0 && errno == EAGAIN ? "silent" : "closed";
  }
  std::string status() {
    const std::string response = read();
    return response.starts_with("HTTP/1.1 ") ? response.substr(9, 3) : response;
  }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

TEST_CASE("https: a handler sees the query, the headers and the body") {
  const TestServer server({});
  CHECK(TestClient(server).post("/echo?q=a%20b").read().ends_with("\r\n\r\na b tag xx\n"));
}

TEST_CASE("https: an exception is a 500 that keeps its text to the log") {
  const TestServer server({});
  TestClient client(server);
  const std::string response = client.post("/throw").read();
  CHECK(response.starts_with("HTTP/1.1 500"));
  CHECK(response.find("private") == std::string::npos);
  CHECK(client.post("/echo").status() == "200");
}

TEST_CASE("https: an unread body is never taken for the next request") {
  const TestServer server({});
  TestClient client(server);
  const std::string inner = "POST /echo HTTP/1.1\r\nContent-Length: 0\r\n\r\n";
  client.write(fmt::format("POST /none HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", inner.size(), inner));
  CHECK(client.read().ends_with("no such path\n"));
  CHECK(client.read() == "closed");
}

TEST_CASE("https: past the limit on requests, one is refused at once and keeps its connection") {
  TestServer server({.request_limit = 2});
  TestClient first(server), second(server), third(server);
  first.post("/hold");
  second.post("/hold");
  server.await_held(2);
  CHECK(third.post("/echo").status() == "429");
  server.release();
  CHECK(first.status() == "200");
  CHECK(third.post("/echo").status() == "200");
}

TEST_CASE("https: past the limit on large bodies, only large ones are refused") {
  constexpr std::size_t large = 100 * limits::kib;
  TestServer server({.body_limit = large, .bodies_limit = 2 * large});
  TestClient first(server), second(server), third(server);
  first.post("/hold", large);
  second.post("/hold", large);
  server.await_held(2);
  CHECK(third.post("/hold", large).status() == "429");
  CHECK(third.post("/echo").status() == "200");
  server.release();
  CHECK(first.status() == "200");
  CHECK(third.post("/hold", large).status() == "200");
}

TEST_CASE("https: at the limit on connections, the longest idle makes way, and a busy one never does") {
  TestServer server({.connection_limit = 2});
  TestClient oldest(server), second(server), third(server);
  CHECK(oldest.read() == "closed");
  second.post("/hold");
  third.post("/hold");
  server.await_held(2);
  CHECK(TestClient(server).post("/echo").read() == "closed");
  server.release();
  CHECK(second.status() == "200");
  CHECK(third.status() == "200");
}

TEST_CASE("https: a stalled request times out, and an idle connection is closed") {
  const TestServer server({.transfer_time = 2s});
  TestClient head(server), body(server);
  head.write("POST /echo HTTP/1.1\r\nContent-");
  body.write("POST /echo HTTP/1.1\r\nContent-Length: 5\r\n\r\nx");
  CHECK(head.status() == "408");
  CHECK(body.status() == "408");
  const TestServer impatient({.idle_time = 1ms});
  CHECK(TestClient(impatient).read() == "closed");
}

}  // namespace projectgate::https::server_test
