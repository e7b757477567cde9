#include "policy/model/workloads.h"

#include "base/embedded.h"
#include "base/text.h"
#include "policy/jq/syntax.h"

namespace projectgate {
namespace {

constexpr std::array<std::string_view, 3> workload_keys = {"group", "kind", "podTemplate"};

// The path in our own spelling, so that nothing else of the user's text gets into a program.
std::optional<std::string> plain_path(const JqNode& node) {
  using enum JqNode::Kind;
  if (node.kind == identity) return ".";
  std::string step;
  if (node.kind == field) {
    step = json_quoted(node.text);
  } else if (node.kind == index && node.children[1].kind == string) {
    step = json_quoted(node.children[1].text);
  } else if (node.kind == index && node.children[1].kind == number) {
    step = node.children[1].text;
  }
  const std::optional<std::string> parent = step.empty() ? std::nullopt : plain_path(node.children[0]);
  return parent ? std::optional(fmt::format("{}[{}]", *parent, step)) : std::nullopt;
}

std::string read_template_path(const Field& field) {
  const std::optional<JqNode> tree = parse_jq(field.required("give a path such as .spec.template").text("."));
  const std::optional<std::string> path = tree ? plain_path(*tree) : std::nullopt;
  if (!path) field.report("invalid-field", "must be a plain path to the pod template, such as .spec.template");
  return path.value_or(".");
}

std::string_view pod_helpers() {
  const auto is_on_pods = [](const EmbeddedFile& file) { return file.path.ends_with("-pods.jq"); };
  const embedded::Files files = embedded::jq_helpers();
  return std::ranges::find_if(files, is_on_pods)->text;
}

}  // namespace

const std::vector<GroupKind>& builtin_workloads() {
  static const std::vector<GroupKind> kinds = {{"", "Pod"},
                                               {"", "PodTemplate"},
                                               {"", "ReplicationController"},
                                               {"apps", "Deployment"},
                                               {"apps", "StatefulSet"},
                                               {"apps", "DaemonSet"},
                                               {"apps", "ReplicaSet"},
                                               {"batch", "Job"},
                                               {"batch", "CronJob"},
                                               {"argoproj.io", "Rollout"}};
  return kinds;
}

GroupKind read_group_kind(const Field& field) {
  GroupKind named{field["group"].required(R"(write group: "" for the core group)").text(),
                  field["kind"].required("name one kind").text()};
  const auto is_in_group = [](unsigned char each) { return is_alphanumeric(each) || each == '.' || each == '-'; };
  if (!std::ranges::all_of(named.group, is_in_group)) {
    field["group"].report("invalid-field", "must be one API group, without a version or a wildcard");
  }
  if (field["kind"].is_set() && (named.kind.empty() || !std::ranges::all_of(named.kind, is_in_group))) {
    field["kind"].report("invalid-field", "must be one kind, without a wildcard");
  }
  return named;
}

CustomWorkloads read_workloads(const Field& list) {
  CustomWorkloads custom;
  std::string branches;
  for (const Field& item : list.items()) {
    if (!item.expect_keys(workload_keys)) continue;
    GroupKind named = read_group_kind(item);
    if (contains(builtin_workloads(), named) || contains(custom.kinds, named)) {
      item.report("invalid-field", qualified_kind(named.group, named.kind) + " is a workload already; remove the item");
    }
    branches += fmt::format("elif .kind == {} and _group == {} then {}\n", json_quoted(named.kind),
                            json_quoted(named.group), read_template_path(item["podTemplate"]));
    custom.kinds.push_back(std::move(named));
  }
  if (custom.kinds.empty()) return custom;
  custom.defs = fmt::format(
      "def _builtin_podtemplate: podtemplate;\n"
      "def podtemplate: if type != \"object\" then _builtin_podtemplate\n{}else _builtin_podtemplate end;\n{}",
      branches, pod_helpers());
  return custom;
}

}  // namespace projectgate
