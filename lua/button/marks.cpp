#include "lua/button/marks.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "policy/attribution/identity.h"

namespace projectgate::lua {
namespace {

constexpr std::string_view mark_prefix = "action.projectgate.dev/";
// "UID/RESOURCE_VERSION", as the stub saw them. So it differs at each press, and git does not hold it.
constexpr std::string_view object_mark = "action.projectgate.dev/object";

std::string_view marked_object(const JsonView& object) {
  return object["metadata"]["annotations"][object_mark].text();
}

bool names_own_uid(const Request& request) {
  const std::string_view mark = marked_object(request.object);
  return mark.substr(0, mark.find('/')) == request.old_object["metadata"]["uid"].text();
}

Result<std::string> read_mark(const Request& request, std::string_view name) {
  const JsonView value = request.object["metadata"]["annotations"][fmt::format("{}{}", mark_prefix, name)];
  if (value.is_string()) return std::string(value.text());
  return fail("the annotation {}{} is missing; put the output of `projectgate export --actions` into argocd-cm again",
              mark_prefix, name);
}

}  // namespace

bool is_press(const Request& request, const GateOptions& options) {
  if (request.operation != Operation::update || !request.field_manager.empty()) return false;
  const std::string_view mark = marked_object(request.object);
  if (mark.empty() || mark == marked_object(request.old_object)) return false;
  const Role role = role_of(request.actor.user, options);
  if (role == Role::outsider || role == Role::controller) return false;
  // The controller may use this account too, and names no field manager for Replace=true or for RBAC objects.
  return role == Role::server || names_own_uid(request);
}

Result<Press> read_press(const Request& request) {
  if (!names_own_uid(request)) return fail("the object was replaced while Argo CD ran the action; run it again");
  Press press{TRY(read_mark(request, "name"))};
  const auto count = parse_number<std::size_t>(TRY(read_mark(request, "params")));
  if (!count) return fail("the annotation {}params must be a count", mark_prefix);
  for (std::size_t number = 1; number <= *count; ++number) {
    const std::string name = TRY(read_mark(request, fmt::format("param-{}-name", number)));
    press.params[name] = TRY(read_mark(request, fmt::format("param-{}-value", number)));
  }
  return press;
}

Json without_marks(Json object) {
  for (const char* field : {"labels", "annotations"}) {
    if (!value_at(object, {"metadata", field}).is_object()) continue;
    auto& entries = object["metadata"][field].get_ref<Json::object_t&>();
    std::erase_if(entries, [](const auto& entry) { return entry.first.starts_with(mark_prefix); });
    if (entries.empty()) object["metadata"].erase(field);
  }
  return object;
}

}  // namespace projectgate::lua
