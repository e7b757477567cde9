#include "kube/watch.h"

#include "base/pause.h"
#include "kube/failure_log.h"
#include "kube/watch_stream.h"

namespace projectgate::kube {
namespace {

// A watch that ends sooner than this counts as a failure when it comes to backing off.
constexpr std::chrono::seconds shortest_healthy_watch{1};

template <typename Handler, typename... Arguments>
void tell(const Handler& handler, const Arguments&... arguments) {
  if (handler) handler(arguments...);
}

struct WatchLoop {
  void run(const std::stop_token& stop) {
    client = client.until(stop);
    FailureLog failures("watch " + describe(collection));
    Backoff backoff;
    while (!stop.stop_requested()) {
      ApiResult<void> outcome = version.empty() ? list_all() : ApiResult<void>();
      const auto started = std::chrono::steady_clock::now();
      if (outcome) outcome = follow(failures);
      if (stop.stop_requested()) return;

      // Whatever broke the watch may have been a restore of etcd, after which our version means nothing.
      if (!outcome || options.always_relist || (handlers.wants_list && handlers.wants_list())) version.clear();
      if (!outcome) tell(handlers.on_failure, outcome.error());
      if (!outcome && outcome.error().status != 410) failures.failed(outcome.error());
      if (std::chrono::steady_clock::now() - started < shortest_healthy_watch) {
        backoff.pause(stop);
      } else {
        backoff.reset();
      }
    }
  }

  ApiResult<void> list_all() {
    tell(handlers.on_list_start);
    const auto listed = list(client, collection, options.list, [this](const JsonView& item) -> Result<void> {
      tell(handlers.on_list_item, item);
      return {};
    });
    // Later on, a 404 may come from a server that is still starting, and must not wipe out what is known.
    const bool absent = !listed && listed.error().status == 404 && options.absent_is_empty && !ever_listed;
    if (listed || absent) {
      tell(handlers.on_list_end);
      tell(handlers.on_current);
    }
    version = TRY(listed);
    ever_listed = true;
    return {};
  }

  ApiResult<void> follow(FailureLog& failures) {
    WatchStream stream([&](const WatchEvent& event) {
      if (event.kind == WatchEvent::Kind::put) tell(handlers.on_put, event.object);
      if (event.kind == WatchEvent::Kind::erase) tell(handlers.on_erase, event.object);
      version = event.object["metadata"]["resourceVersion"].text();
      tell(handlers.on_current);
      failures.succeeded();
    });
    ApiResult<void> read;
    https::HttpRequest request = TRY(collection_request(collection, options.list, true));
    request.target +=
        fmt::format("&resourceVersion={}&timeoutSeconds={}", https::url_escaped(version), options.period.count());
    request.timeout = options.period + std::max(options.period / 2, std::chrono::seconds(2));
    request.on_data = [&](std::string_view bytes) { return (read = stream.feed(bytes)).has_value(); };
    TRY(client.send(std::move(request), "watch " + describe(collection)));
    TRY(read);
    tell(handlers.on_current);
    failures.succeeded();
    return {};
  }

  Client client;
  Ref collection;
  WatchOptions options;
  WatchHandlers handlers;
  std::string version = {};  // empty: list first
  bool ever_listed = false;
};

}  // namespace

Watch::Watch(const Client& client, Ref collection, WatchOptions options, WatchHandlers handlers)
    : thread_([loop = WatchLoop{client, std::move(collection), std::move(options), std::move(handlers)}](
                  const std::stop_token& stop) mutable { loop.run(stop); }) {}

}  // namespace projectgate::kube
