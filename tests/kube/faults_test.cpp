// Faults that a real API server cannot be made to show.
#include <doctest/doctest.h>
#include <netinet/in.h>
#include <rapidcheck.h>
#include <sys/socket.h>

#include <array>
#include <future>

#include "base/process/descriptor.h"
#include "kube/watch.h"
#include "kube/watch_stream.h"

namespace projectgate::kube::faults_test {

// The test plays the server, one request at a time. Connections stay open until it ends.
class Stage {
 public:
  Stage() {
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    const timeval patience = {60, 0};
    setsockopt(listener_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    REQUIRE((bind(listener_.get(), generic, size) == 0 && listen(listener_.get(), 16) == 0 &&
             getsockname(listener_.get(), generic, &size) == 0));
    port_ = ntohs(address.sin_port);
  }

  Client client(std::string_view scheme = "http") const {
    return Client({.endpoint = {.url = fmt::format("{}://127.0.0.1:{}", scheme, port_), .insecure = true}});
  }

  // The start of what the next connection sends.
  std::string next() {
    const int connection = connections_.emplace_back(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)).get();
    std::array<char, 4096> bytes{};
    const auto size = read(connection, bytes.data(), bytes.size());
    REQUIRE(size > 0);
    return {bytes.data(), static_cast<std::size_t>(size)};
  }

  void answer(int status, std::string_view body, std::string_view headers = "") {
    say(fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status, body.size(),
                    headers, body));
  }
  void say(const std::string& bytes) { ::send(connections_.back().get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }

 private:
  Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  int port_ = 0;
  std::vector<Descriptor> connections_;
};

const std::string empty_list = R"({"kind":"SecretList","metadata":{"resourceVersion":"7"},"items":[]})";

std::string event(std::string_view type, int version) {
  return fmt::format(R"({{"type":"{}","object":{{"metadata":{{"resourceVersion":"{}"}}}}}})"
                     "\n",
                     type, version);
}

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::future<ApiResult<std::string>> start_request(const Client& client) {
  return std::async(std::launch::async, [client] { return client.send({}, "ask"); });
}

TEST_CASE("Retry-After is waited out, a few times only") {
  Stage stage;
  auto outcome = start_request(stage.client());
  stage.next();
  const auto refused = std::chrono::steady_clock::now();
  stage.answer(429, "{}", "Retry-After: 1\r\n");
  stage.next();
  CHECK(std::chrono::steady_clock::now() - refused >= std::chrono::seconds(1));
  stage.answer(200, "fine");
  CHECK(outcome.get().value() == "fine");

  outcome = start_request(stage.client());
  for (int attempt = 0; attempt < 6; ++attempt) {
    stage.next();
    stage.answer(503, R"({"message":"busy"})", "Retry-After: 0\r\n");
  }
  const ApiError error = outcome.get().error();
  CHECK(error.status == 503);
  CHECK(error.message == "cannot ask: busy");
}

TEST_CASE("a stop ends a request that waits for a handshake or for an answer") {
  for (const char* scheme : {"https", "http"}) {
    Stage stage;
    const std::stop_source stop;
    auto outcome = start_request(stage.client(scheme).until(stop.get_token()));
    stage.next();
    stop.request_stop();
    CHECK(outcome.get().error().message == "cannot ask: the request was stopped");
  }
}

TEST_CASE("a watch resumes at its bookmark, and lists again after a 410 or garbage, but not after silence") {
  Stage stage;
  const Watch watch(stage.client(), {resources::secrets}, {.period = std::chrono::seconds(2)}, {});
  const auto expect_list_and_watch = [&] {
    CHECK(has(stage.next(), "limit="));
    stage.answer(200, empty_list);
    CHECK(has(stage.next(), "resourceVersion=7&"));
  };
  expect_list_and_watch();
  stage.answer(200, event("ADDED", 8) + event("BOOKMARK", 20));
  CHECK(has(stage.next(), "resourceVersion=20&"));
  stage.answer(200, "{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n");
  expect_list_and_watch();
  stage.answer(200, "<html>\n");
  expect_list_and_watch();
  stage.say("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
  CHECK(has(stage.next(), "limit=1 "));
  stage.answer(200, empty_list);
  CHECK(has(stage.next(), "resourceVersion=7&"));
}

TEST_CASE("a dropped watch resumes only if the server is soon back and has reached its version, and only twice") {
  Stage stage;
  std::optional<Watch> watch;
  const auto expect = [&](std::string_view request, int status, const std::string& answer = "") {
    CHECK(has(stage.next(), request));
    stage.answer(status, answer);
  };
  const auto list_and_drop = [&](const WatchOptions& options) {
    watch.emplace(stage.client(), Ref{resources::secrets}, options, WatchHandlers());
    expect("limit=500", 200, empty_list);
    expect("resourceVersion=7&", 503);
  };
  SUBCASE("the server is where it was") {
    list_and_drop({});
    expect("limit=1 ", 503);
    for (int resumed = 0; resumed < 2; ++resumed) {
      expect("limit=1 ", 200, empty_list);
      expect("resourceVersion=7&", 503);
    }
  }
  SUBCASE("its etcd was restored") {
    list_and_drop({});
    expect("limit=1 ", 200, R"({"kind":"SecretList","metadata":{"resourceVersion":"6"},"items":[]})");
  }
  SUBCASE("it was away for two periods") {
    list_and_drop({.period = std::chrono::seconds(0)});
  }
  CHECK(has(stage.next(), "limit=500"));
}

TEST_CASE("neither a late 404 nor a page that is no list empties what is known") {
  Stage stage;
  std::atomic<int> lists = 0;
  const Watch watch(stage.client(), {resources::secrets}, {.absent_is_empty = true}, {.on_list_end = [&] { ++lists; }});
  const std::pair<int, std::string> answers[] = {{404, ""}, {200, empty_list}, {500, ""}, {404, ""}, {200, "{}"}};
  for (const auto& [status, body] : answers) {
    stage.next();
    stage.answer(status, body);
  }
  stage.next();
  CHECK(lists == 2);
}

TEST_CASE("a watch's events do not depend on how its bytes are cut up") {
  CHECK(rc::check([] {
    const std::string bytes = event("ADDED", 1) + "\r\n" + event("DELETED", 2) + event("BOOKMARK", 3) + "{\"unfinished";
    std::string seen;
    WatchStream stream([&](const WatchEvent& next) { seen += next.object["metadata"]["resourceVersion"].text(); });
    for (std::string_view rest = bytes; !rest.empty();) {
      const auto size = *rc::gen::inRange<std::size_t>(1, rest.size() + 1);
      RC_ASSERT(stream.feed(rest.substr(0, size)).has_value());
      rest.remove_prefix(size);
    }
    RC_ASSERT(seen == "123");
  }));
}

TEST_CASE("an endless event is refused at the limit") {
  WatchStream stream({});
  CHECK(stream.feed(std::string(WatchStream::event_limit, 'x')));
  CHECK(has(stream.feed("x").error().message, "32 MiB"));
}

}  // namespace projectgate::kube::faults_test
