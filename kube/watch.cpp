#include "kube/watch.h"

#include "base/pause.h"
#include "base/text.h"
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

// The server is away or busy, which says nothing about our resourceVersion.
bool is_interruption(const ApiError& error) {
  return error.status == 0 || error.status == 429 || error.status >= 500;
}

struct WatchLoop {
  void run(const std::stop_token& stop) {
    client = client.until(stop);
    FailureLog failures("watch " + describe(collection));
    Backoff backoff;
    while (!stop.stop_requested()) {
      ApiResult<void> outcome = drops > 0 ? check_version() : ApiResult<void>();
      if (outcome && version.empty()) outcome = list_all();
      const auto started = std::chrono::steady_clock::now();
      if (outcome) outcome = follow(failures);
      if (stop.stop_requested()) return;

      if (outcome ? wants_list() : !can_resume_after(outcome.error())) version.clear();
      if (!outcome) tell(handlers.on_failure, outcome.error());
      if (!outcome && outcome.error().status != 410) failures.failed(outcome.error());
      if (std::chrono::steady_clock::now() - started < shortest_healthy_watch) {
        backoff.pause(stop);
      } else {
        backoff.reset();
      }
    }
  }

  bool wants_list() const {
    return options.relist == Relist::after_every_watch || (handlers.wants_list && handlers.wants_list());
  }

  // Where watches keep failing though the server answers, as behind some proxies, only lists keep us current.
  bool can_resume_after(const ApiError& error) const {
    return options.relist == Relist::if_needed && is_interruption(error) && drops <= 2;
  }

  // A server that was away may be back with an etcd restored from a backup. It would accept a watch from a version that
  // it has yet to reach, and tell us nothing. A page of one item shows how far it is. After a long absence that proves
  // nothing, since it may have passed our version by other writes.
  ApiResult<void> check_version() {
    if (std::chrono::steady_clock::now() - first_drop >= 2 * options.period) version.clear();
    if (version.empty()) return {};
    ListOptions one = options.list;
    one.metadata_only = true;
    one.page_size = 1;
    const https::HttpRequest request = TRY(collection_request(collection, one, false));
    const std::string answer = TRY(client.send(request, "watch " + describe(collection)));
    const JsonView page = JsonView::parse(answer, served_nesting).value_or(JsonView());
    const auto theirs = parse_number<std::uint64_t>(page["metadata"]["resourceVersion"].text());
    const auto ours = parse_number<std::uint64_t>(version);
    if (!theirs || !ours || *theirs < *ours) version.clear();
    return {};
  }

  ApiResult<void> list_all() {
    drops = 0;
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
      drops = 0;
      tell(handlers.on_current);
      failures.succeeded();
    });
    ApiResult<void> read;
    https::HttpRequest request = TRY(collection_request(collection, options.list, true));
    request.target +=
        fmt::format("&resourceVersion={}&timeoutSeconds={}", https::url_escaped(version), options.period.count());
    request.timeout = options.period + std::max(options.period / 2, std::chrono::seconds(2));
    request.on_data = [&](std::string_view bytes) { return (read = stream.feed(bytes)).has_value(); };
    const auto sent = client.send(std::move(request), "watch " + describe(collection));
    drops = sent ? 0 : drops + 1;
    if (drops == 1) first_drop = std::chrono::steady_clock::now();
    if (!read) version.clear();  // the same events would come again
    TRY(sent);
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
  int drops = 0;             // watches in a row that were cut short, with no event between
  std::chrono::steady_clock::time_point first_drop = {};
  bool ever_listed = false;
};

}  // namespace

Watch::Watch(const Client& client, Ref collection, WatchOptions options, WatchHandlers handlers)
    : thread_([loop = WatchLoop{client, std::move(collection), std::move(options), std::move(handlers)}](
                  const std::stop_token& stop) mutable { loop.run(stop); }) {}

}  // namespace projectgate::kube
