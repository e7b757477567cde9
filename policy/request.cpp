#include "policy/request.h"

#include <array>

#include "base/text.h"

namespace projectgate {
namespace {

constexpr std::array<std::string_view, 4> operation_names = {"CREATE", "UPDATE", "DELETE", "CONNECT"};

}  // namespace

std::string_view name_of(Operation operation) {
  return operation_names[static_cast<std::size_t>(operation)];
}

std::optional<Operation> parse_operation(std::string_view name) {
  return parse_name<Operation>(operation_names, name);
}

ObjectKey key_of(const JsonView& object) {
  const JsonView metadata = object["metadata"];
  return {group_of(object["apiVersion"].text()), object["kind"].text(), metadata["namespace"].text(),
          metadata["name"].text()};
}

Request make_request(Operation operation, JsonView object, JsonView old_object, Actor actor) {
  Request request{.operation = operation,
                  .actor = std::move(actor),
                  .object = std::move(object),
                  .old_object = std::move(old_object)};
  const ObjectKey key = key_of(request.subject());
  const std::string_view api_version = request.subject()["apiVersion"].text();
  request.group = key.group;
  request.version = api_version.substr(api_version.find('/') + 1);
  request.kind = key.kind;
  request.name = key.name;
  request.namespace_name = key.namespace_name;
  return request;
}

Request write_of_old_object(Request request, Operation operation) {
  request.operation = operation;
  request.subresource.clear();
  if (!request.old_object.is_null()) request.object = request.old_object;
  if (operation == Operation::create) request.old_object = {};
  return request;
}

std::string describe(const ObjectKey& key) {
  return fmt::format("{} {}{}{}", key.kind, key.namespace_name, key.namespace_name.empty() ? "" : "/", key.name);
}

std::string describe(const Request& request) {
  ObjectKey key = request.key();
  if (request.name.empty()) key.name = request.subject()["metadata"]["generateName"].text();
  return describe(key);
}

std::string qualified_kind(const std::string& group, const std::string& kind) {
  return group.empty() ? kind : kind + "." + group;
}

std::string_view group_of(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace projectgate
