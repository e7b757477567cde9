// bench_load PLAN: sends requests to a port of 127.0.0.1 over HTTPS, and prints what came of them as JSON.
// load.py writes the plan, and describes both formats.
#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "base/files.h"
#include "base/json/json_view.h"
#include "base/text.h"

namespace projectgate {
namespace {

using Clock = std::chrono::steady_clock;

// Stands in a body for a number that no other request has.
constexpr std::string_view serial_mark = "SERIAL0000000000";

struct Case {
  httplib::Request request;
  std::string expected;
  std::vector<std::size_t> serials = {};  // where the body has the mark

  httplib::Request numbered(std::int64_t serial) const {
    httplib::Request copy = request;
    const std::string digits = fmt::format("{:0{}}", serial, serial_mark.size());
    for (const std::size_t at : serials) copy.body.replace(at, digits.size(), digits);
    return copy;
  }
};

std::vector<Case> read_cases(const JsonView& plan) {
  std::vector<Case> cases;
  for (const JsonView& each : plan["cases"].items()) {
    Case& added = cases.emplace_back(Case{.expected = std::string(each["expected"].text())});
    added.request.method = plan["method"].text();
    added.request.path = plan["path"].text();
    added.request.body = each["body"].text();
    for (std::size_t at = 0; (at = added.request.body.find(serial_mark, at)) != std::string::npos; ++at) {
      added.serials.push_back(at);
    }
    for (const auto& [name, value] : plan["headers"].members()) added.request.headers.emplace(name, value.text());
  }
  return cases;
}

class Load {
 public:
  explicit Load(const JsonView& plan)
      : cases_(read_cases(plan)),
        port_(static_cast<int>(plan["port"].integer().value_or(0))),
        count_(plan["count"].integer().value_or(0)),
        rate_(plan["rate"].integer().value_or(0)),
        end_(start_ + std::chrono::milliseconds(plan["milliseconds"].integer().value_or(0))) {}

  void run_connection() {
    httplib::SSLClient client("127.0.0.1", port_);
    client.enable_server_certificate_verification(false);
    client.set_keep_alive(true);
    client.set_tcp_nodelay(true);
    client.set_read_timeout(std::chrono::seconds(30));
    for (std::int64_t number = next_++; number < count_ && Clock::now() < end_; number = next_++) {
      const std::size_t index = static_cast<std::size_t>(number) % cases_.size();
      const httplib::Request request = cases_[index].numbered(first_serial_ + number);
      const auto began = await_turn(number);
      const auto result = client.send(request);
      const auto took = Clock::now() - began;

      const std::lock_guard lock(mutex_);
      // At a fixed rate, the first quarter of a second opens the connections: 8 handshakes would be the p99.
      if (number >= rate_ / 4) latencies_.push_back(took);
      if (!result) {
        ++surprises_[{index, 0, to_string(result.error())}];
      } else if (result->status != 200 || result->body.find(cases_[index].expected) == std::string::npos) {
        ++surprises_[{index, result->status, shortened(result->body, 1000)}];
      }
    }
  }

  std::string report() {
    const std::chrono::duration<double> seconds = Clock::now() - start_;
    std::sort(latencies_.begin(), latencies_.end());
    std::vector<std::string> surprises;
    for (const auto& [surprise, times] : surprises_) {
      const auto& [index, status, text] = surprise;
      surprises.push_back(
          fmt::format(R"({{"case":{},"status":{},"text":{},"times":{}}})", index, status, json_quoted(text), times));
    }
    return fmt::format(R"({{"count":{},"seconds":{},"p50":{},"p99":{},"slowest":{},"surprises":[{}]}})",
                       latencies_.size(), seconds.count(), percentile(50), percentile(99), percentile(100),
                       join(surprises, ","));
  }

 private:
  // A request that could not leave on time is timed from when it was due, or a stall would hide those that it held up.
  Clock::time_point await_turn(std::int64_t number) const {
    if (rate_ == 0) return Clock::now();
    const auto due = start_ + std::chrono::nanoseconds(std::nano::den * number / rate_);
    if (due < Clock::now()) return due;
    std::this_thread::sleep_until(due);
    return Clock::now();
  }

  double percentile(std::size_t rank) const {
    if (latencies_.empty()) return 0;
    return std::chrono::duration<double, std::milli>(latencies_[(latencies_.size() - 1) * rank / 100]).count();
  }

  const std::vector<Case> cases_;
  const int port_;
  const std::int64_t count_;
  const std::int64_t rate_;
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point end_;
  // No run sends a request each microsecond, so the next one starts above this one's last.
  const std::int64_t first_serial_ =
      std::chrono::duration_cast<std::chrono::microseconds>(start_.time_since_epoch()).count();
  std::atomic<std::int64_t> next_ = 0;
  std::mutex mutex_;
  std::vector<Clock::duration> latencies_;
  std::map<std::tuple<std::size_t, int, std::string>, std::int64_t> surprises_;
};

Result<std::string> run_plan(const std::string& path) {
  const JsonView plan = TRY(JsonView::parse(TRY(read_file(path))));
  if (plan["cases"].items().empty()) return fail("the plan has no cases");
  Load load(plan);
  std::vector<std::thread> connections(plan["connections"].integer().value_or(1));
  for (std::thread& connection : connections) connection = std::thread(&Load::run_connection, &load);
  for (std::thread& connection : connections) connection.join();
  return load.report();
}

}  // namespace
}  // namespace projectgate

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const auto report = argc == 2 ? projectgate::run_plan(argv[1]) : projectgate::fail("usage: bench_load PLAN");
  fmt::print(report ? stdout : stderr, "{}\n", report ? *report : describe(report.error()));
  return report ? 0 : 2;
}
