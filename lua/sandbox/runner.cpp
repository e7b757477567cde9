#include "lua/sandbox/runner.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "base/limits.h"
#include "base/text.h"
#include "lua/sandbox/sandbox.h"

// A request is a line of settings and a line with the object, both JSON, then the script's bytes.
// A reply is lines of JSON, each after one of the tags below.
namespace projectgate::lua {
namespace {

constexpr char printed_tag = 'P';
constexpr char warning_tag = 'W';
constexpr char error_tag = 'E';
constexpr char result_tag = 'R';

constexpr std::size_t print_limit = 64 * limits::kib;
constexpr std::size_t message_limit = 4 * limits::kib;

std::size_t printed_bytes = 0;  // in the worker, by the current script

void reply_line(char tag, const Json& value) {
  append_reply(tag + to_text(value) + '\n');
}

void reply_printed(std::string_view line) {
  if (printed_bytes > print_limit) return;
  printed_bytes += line.size() + 1;
  reply_line(printed_tag, printed_bytes > print_limit ? "(output past the limit of 64 KiB is left out)" : line);
}

void reply_warning(int line, std::string_view message) {
  reply_line(warning_tag, {{"message", message}, {"line", line}});
}

Result<Json> take_json_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(line.size() + 1);
  return parse_json(line);
}

Result<Json> evaluate_request(std::string_view request) {
  const Json settings = TRY(take_json_line(request));
  const Json object = TRY(take_json_line(request));
  const std::vector<std::string> libraries = texts_at(settings, {"libraries"});
  printed_bytes = 0;
  auto result = evaluate({.script = request,
                          .object = object,
                          .params = settings["params"],
                          .libraries = {libraries.begin(), libraries.end()},
                          .now = settings["now"].get<std::int64_t>(),
                          .print = reply_printed,
                          .warn = reply_warning,
                          .has_global_os = true_at(settings, {"has_global_os"})});
  // Blanked before it is cut, since half a value would no longer be recognised.
  if (!result) result.error().message = shortened(SecretMask(object).applied_to(result.error().message), message_limit);
  return result;
}

void handle_request(std::string_view request) {
  const auto result = evaluate_request(request);
  if (result) return reply_line(result_tag, *result);
  reply_line(error_tag, {{"message", result.error().message}, {"line", result.error().where.line}});
}

const WorkerRole lua_role("lua", handle_request);

std::string make_request(const Script& script, const Json& object, const Params& params, const ScriptOptions& options) {
  const Json settings = {
      {"params", params},
      {"libraries", script.opens_all_libraries ? Json(safe_libraries()) : Json(options.libraries)},
      {"has_global_os", script.opens_all_libraries},
      {"now", std::chrono::system_clock::to_time_t(options.now.value_or(std::chrono::system_clock::now()))}};
  return to_text(settings) + '\n' + to_text(object) + '\n' + script.text;
}

std::string_view describe_ending(Ending ending) {
  switch (ending) {
    case Ending::out_of_time:
      return "the script ran past its time limit of 1 s; look for an endless loop or a slow pattern";
    case Ending::out_of_memory:
      return "the script ran past its memory limit of 128 MiB";
    case Ending::crashed:
      return "the script crashed its worker; the usual cause is a stack overflow from recursion that is too deep";
    default:
      return "the script's worker was ended from outside; try again";
  }
}

}  // namespace

Result<Json> Runner::run(const Script& script, const Json& object, const Params& params, const ScriptOptions& options) {
  const std::string request = make_request(script, object, params, options);
  if (request.size() > limits::request_body) {
    return fail_at({script.origin}, "the script and its object are larger than the limit of 8 MiB");
  }
  if (!worker_) worker_ = TRY(Worker::start(lua_role));
  const Reply reply = worker_->call(request, {.time = limits::lua_time, .memory = limits::lua_memory});
  if (reply.ending != Ending::finished) worker_.reset();

  for (std::string_view rest = reply.bytes; has_text(rest, '\n');) {
    const char tag = rest.front();
    rest.remove_prefix(1);
    Json value = TRY(take_json_line(rest));
    if (tag == result_tag) return value;
    if (tag == error_tag) return fail_at({script.origin, value.value("line", 0)}, "{}", text_at(value, {"message"}));
    if (tag == warning_tag && options.warn) {
      options.warn(
          {SecretMask(object).applied_to(text_at(value, {"message"})), {script.origin, value.value("line", 0)}});
    }
    if (tag == printed_tag && options.print) options.print(SecretMask(object).applied_to(text_at(value, {})));
  }
  return fail_at({script.origin}, "{}", describe_ending(reply.ending));
}

}  // namespace projectgate::lua
