#include "https/exchange.h"

#include <httplib.h>

#include <charconv>
#include <cstring>
#include <optional>

#include "base/log.h"
#include "base/text.h"

namespace projectgate::https {
namespace {

constexpr std::size_t head_limit = 32 * limits::kib;
// A body up to this size needs no share of ServerOptions::bodies_limit, so large ones cannot hold it up.
constexpr std::size_t small_body = 64 * limits::kib;
constexpr std::chrono::seconds wait_for_room{2};

// A Channel as cpp-httplib wants it. Output is held back, so that a response leaves in one write.
class ChannelStream : public httplib::Stream {
 public:
  explicit ChannelStream(Channel& channel) : channel_(channel) {}

  // cpp-httplib would collect lines and headers without end.
  void allow(std::size_t bytes) { allowance_ = bytes; }
  bool overran() const { return allowance_ == 0; }
  bool flush() {
    const bool sent = channel_.write(output_);
    output_.clear();
    if (output_.capacity() > small_body) output_.shrink_to_fit();
    return sent;
  }

  ssize_t read(char* target, std::size_t size) override {
    if (!output_.empty() && !flush()) return -1;  // 100 Continue
    const std::string_view bytes = channel_.read(std::min(size, allowance_));
    if (bytes.empty()) return -1;
    allowance_ -= bytes.size();
    std::memcpy(target, bytes.data(), bytes.size());
    return static_cast<ssize_t>(bytes.size());
  }
  ssize_t write(const char* bytes, std::size_t size) override {
    output_.append(bytes, size);
    return static_cast<ssize_t>(size);
  }
  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  // cpp-httplib asks only in order to refuse descriptors that select() cannot take.
  socket_t socket() const override { return INVALID_SOCKET; }

 private:
  Channel& channel_;
  std::size_t allowance_ = 0;
  std::string output_;
};

Response overloaded() {
  return text_response(429, "too many requests at once; try again, or add replicas");
}

Response too_large(std::size_t limit) {
  const bool in_mib = limit % limits::mib == 0;
  return text_response(413, fmt::format("the request body is larger than the limit of {} {}",
                                        in_mib ? limit / limits::mib : limit, in_mib ? "MiB" : "bytes"));
}

// cpp-httplib parses and formats HTTP. Its own accept loop and thread pool stay unused: there an idle connection
// holds one of a few threads and wakes it a hundred times a second.
class Exchange : private httplib::Server {
 public:
  Exchange(Site& site, Channel& channel) : site_(site), channel_(channel), stream_(channel) {
    set_pre_routing_handler([this](const httplib::Request& head, httplib::Response& out) {
      auto early = answer_from_head(head);
      if (early) send(std::move(*early), out);
      return early ? HandlerResponse::Handled : HandlerResponse::Unhandled;
    });
    Post(".*", [this](const httplib::Request& head, httplib::Response& out, const httplib::ContentReader& reader) {
      send(answer_with_body(head, reader), out);
    });
    set_error_handler(
        HandlerWithResponse([this](const httplib::Request& /*head*/, httplib::Response& out) { return explain(out); }));
    set_post_routing_handler([this](const httplib::Request& head, httplib::Response& out) {
      reusable_ =
          reusable_ && site_.keep_alive && head.version == "HTTP/1.1" && head.get_header_value("Connection") != "close";
      if (reusable_) out.headers.erase("Connection");
    });
  }

  // Whether the connection can take another request.
  bool answer_one() {
    reusable_ = false;
    channel_.expire_in(site_.options.transfer_time);
    stream_.allow(head_limit);
    bool closed = false;
    // Told to close, it writes no Keep-Alive header with limits that are not ours.
    const bool answered = process_request(stream_, true, closed, drop_unwanted_features);
    channel_.expire_in(site_.options.transfer_time);
    return stream_.flush() && answered && reusable_;
  }

 private:
  // Compressed responses, ranges and forms.
  static void drop_unwanted_features(httplib::Request& head) {
    head.headers.erase("Accept-Encoding");
    head.ranges.clear();
    if (head.is_multipart_form_data()) head.headers.erase("Content-Type");
  }

  static void send(Response response, httplib::Response& out) {
    out.status = response.status;
    out.body = std::move(response.body);
    out.headers.emplace("Content-Type", std::move(response.content_type));
    if (out.status == 429) out.headers.emplace("Retry-After", "1");
  }

  Response unreadable() const {
    if (channel_.expired()) return text_response(408, "the request did not arrive in time");
    if (stream_.overran()) return text_response(431, "the request's headers are larger than the limit of 32 KiB");
    return text_response(400, "the request is cut short or is not well-formed HTTP/1.1");
  }

  // Gives words to cpp-httplib's own refusals.
  HandlerResponse explain(httplib::Response& out) const {
    if (out.has_header("Content-Type")) return HandlerResponse::Unhandled;
    send(unreadable(), out);
    return HandlerResponse::Handled;
  }

  std::optional<Response> find_route(const httplib::Request& head) {
    const std::string_view method = head.method == "HEAD" ? "GET" : std::string_view(head.method);
    const Route* same_path = nullptr;
    for (const Route& route : site_.routes) {
      if (route.path != head.path) continue;
      route_ = same_path = &route;
      if (route.method == method) return std::nullopt;
    }
    if (same_path != nullptr) return text_response(405, fmt::format("use {} {}", same_path->method, same_path->path));
    return text_response(404, "no such path");
  }

  std::optional<Response> read_length(const httplib::Request& head) {
    length_.reset();
    const std::size_t lengths = head.get_header_value_count("Content-Length");
    const std::size_t codings = head.get_header_value_count("Transfer-Encoding");
    if (lengths + codings == 0) return text_response(411, "the request needs a Content-Length");
    if (lengths + codings > 1) return text_response(400, "the request states its length more than once");
    if (codings == 1) {
      if (lower_case(head.get_header_value("Transfer-Encoding")) == "chunked") return std::nullopt;
      return text_response(400, "the only Transfer-Encoding supported is chunked");
    }
    const std::string text = head.get_header_value("Content-Length");
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length_.emplace());
    if (end != text.data() + text.size() || text.empty()) return text_response(400, "Content-Length is not a number");
    if (error != std::errc() || *length_ > site_.options.body_limit) return too_large(site_.options.body_limit);
    return std::nullopt;
  }

  // Nothing if the body is to be read.
  std::optional<Response> answer_from_head(const httplib::Request& head) {
    if (auto refusal = find_route(head)) return refusal;
    if (head.method != "POST") {
      reusable_ = !head.has_header("Content-Length") && !head.has_header("Transfer-Encoding");
      return run_handler(head, {});
    }
    if (head.has_header("Content-Encoding")) return text_response(415, "send the body without a Content-Encoding");
    return read_length(head);
  }

  Response answer_with_body(const httplib::Request& head, const httplib::ContentReader& reader) {
    const std::size_t limit = site_.options.body_limit;
    std::string body;
    std::size_t received = 0;
    std::optional<Quota::Share> room;
    stream_.allow(head_limit);
    // With no room the body is still read, and dropped: a new handshake would cost an overloaded server more.
    reusable_ = reader([&](const char* bytes, std::size_t size) {
      received += size;
      if (received > limit) return false;
      stream_.allow(head_limit);
      if (!room && length_.value_or(received) > small_body) {
        room.emplace(site_.bodies, length_.value_or(limit), wait_for_room);
      }
      if (room && !*room) return true;
      if (body.empty()) body.reserve(length_.value_or(0));
      body.append(bytes, size);
      return true;
    });
    if (received > limit) return too_large(limit);
    if (!reusable_) return unreadable();
    if (room && !*room) return overloaded();
    return run_handler(head, body);
  }

  Response run_handler(const httplib::Request& head, std::string_view body) {
    const Quota::Share turn(site_.requests, 1);
    if (!turn) return overloaded();
    try {
      return route_->handle(Request(head, body));
    } catch (const std::exception& error) {
      log_error("request failed", {{"path", route_->path}, {"error", error.what()}});
      return text_response(500, "internal error; see the server's log");
    }
  }

  Site& site_;
  Channel& channel_;
  ChannelStream stream_;
  // Of the current request.
  const Route* route_ = nullptr;
  std::optional<std::size_t> length_;  // none if chunked
  bool reusable_ = false;              // it was read to its end, and neither side wants to close
};

}  // namespace

std::string Request::header(const std::string& name) const {
  return head_.get_header_value(name);
}

std::string Request::parameter(const std::string& name) const {
  return head_.get_param_value(name);
}

void exchange_requests(Site& site, Connections::Connection& connection, Channel& channel) {
  Exchange exchange(site, channel);
  for (bool reusable = true; reusable;) {
    channel.expire_in(site.options.idle_time);
    if (!channel.await_input()) break;
    connection.set_busy();
    reusable = exchange.answer_one();
    connection.set_idle();
  }
  channel.finish();
}

}  // namespace projectgate::https
