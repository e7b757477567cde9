#include "base/error.h"

namespace projectgate {

std::string describe(const Location& where) {
  return where.line > 0 ? fmt::format("{}:{}", where.file, where.line) : where.file;
}

std::string describe(const Error& error) {
  return error.where.file.empty() ? error.message : fmt::format("{}: {}", describe(error.where), error.message);
}

}  // namespace projectgate
