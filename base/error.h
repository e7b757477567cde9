#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace projectgate {

// A place in the user's input. For an object from a cluster, `file` is its kind and name, and `line` is 0.
struct Location {
  std::string file;
  int line = 0;

  bool operator==(const Location&) const = default;
};

struct Error {
  std::string message;
  Location where = {};
};

template <typename T>
using Result = tl::expected<T, Error>;

// "file:line", or as much of it as is known.
std::string describe(const Location& where);
// "file:line: message".
std::string describe(const Error& error);

template <typename... Args>
tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected<Error>(Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
tl::unexpected<Error> fail_at(Location where, fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected<Error>(Error{fmt::format(format, std::forward<Args>(args)...), std::move(where)});
}

// `result`, with its error placed at `where`.
template <typename T>
Result<T> located_at(const Location& where, Result<T> result) {
  if (!result) result.error().where = where;
  return result;
}

template <typename T, typename E>
T take_value(tl::expected<T, E>& result) {
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace projectgate

// The value of a Result; on an error, returns that error from the enclosing function.
// Keep it out of an initialiser list that has already built something: clang would not destroy that on the return.
#define TRY(...)                                                      \
  ({                                                                  \
    auto tried = (__VA_ARGS__);                                       \
    if (!tried) return tl::make_unexpected(std::move(tried.error())); \
    ::projectgate::take_value(tried);                                 \
  })
