#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/json/json.h"

namespace projectgate {
namespace {

spdlog::logger make_logger() {
  spdlog::logger logger("projectgate", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
  return logger;
}

void write_log_line(spdlog::level::level_enum level, std::string_view message, LogFields fields) {
  static spdlog::logger logger = make_logger();
  std::string members = "\"msg\":" + json_quoted(message);
  for (const auto& [key, value] : fields) members += fmt::format(",{}:{}", json_quoted(key), json_quoted(value));
  logger.log(level, spdlog::string_view_t(members));
}

}  // namespace

void log_info(std::string_view message, LogFields fields) {
  write_log_line(spdlog::level::info, message, fields);
}

void log_warning(std::string_view message, LogFields fields) {
  write_log_line(spdlog::level::warn, message, fields);
}

void log_error(std::string_view message, LogFields fields) {
  write_log_line(spdlog::level::err, message, fields);
}

}  // namespace projectgate
