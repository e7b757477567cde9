#include "policy/request.h"

#include <array>

namespace projectgate {
namespace {

constexpr std::array<std::string_view, 4> operation_names = {"CREATE", "UPDATE", "DELETE", "CONNECT"};

}  // namespace

std::string_view name_of(Operation operation) {
  return operation_names[static_cast<std::size_t>(operation)];
}

std::optional<Operation> parse_operation(std::string_view name) {
  for (std::size_t i = 0; i < operation_names.size(); ++i) {
    if (name == operation_names[i]) return static_cast<Operation>(i);
  }
  return std::nullopt;
}

std::string describe(const Request& request) {
  const std::string_view name =
      request.name.empty() ? request.subject()["metadata"]["generateName"].text() : request.name;
  return fmt::format("{} {}{}{}", request.kind, request.namespace_name, request.namespace_name.empty() ? "" : "/",
                     name);
}

std::string_view group_of(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace projectgate
