#include "policy/model/project_choice.h"

#include <nlohmann/json.hpp>

#include "policy/model/glob.h"

namespace projectgate {
namespace {

constexpr std::array<std::string_view, 2> label_selector_keys = {"matchLabels", "matchExpressions"};
constexpr std::array<std::string_view, 3> label_expression_keys = {"key", "operator", "values"};

// Leaves out the terms that are malformed.
std::vector<LabelRequirement> read_label_selector(const Field& field) {
  std::vector<LabelRequirement> terms;
  if (!field.expect_keys(label_selector_keys)) return terms;
  for (const std::string_view key : label_selector_keys) {
    if (field[key].is_written()) field[key].required("indent its terms below it, or remove it");
  }
  for (const std::string& key : field["matchLabels"].keys()) {
    const Field value = field["matchLabels"][key];
    const std::string text = value.required(R"(give the label's value, or "")").text();
    terms.push_back({key, "In", {value.value().is_string() ? text : to_text(value.value())}});
  }
  for (const Field& item : field["matchExpressions"].items()) {
    if (!item.expect_keys(label_expression_keys)) continue;
    LabelRequirement term{item["key"].required("name the label").text(), item["operator"].text(),
                          item["values"].texts()};
    if (is_valid_requirement(term)) {
      terms.push_back(std::move(term));
    } else {
      item["operator"].report("invalid-field", "must be In or NotIn, with values, or Exists or DoesNotExist, without");
    }
  }
  return terms;
}

}  // namespace

ProjectChoice read_project_choice(const Field& spec, const std::string& own_name) {
  const Field projects = spec["projects"];
  const Field selector = spec["projectSelector"];
  ProjectChoice choice{.where = (selector.is_written() ? selector : projects).where()};
  for (const Field& item : projects.items()) {
    const std::string glob = item.required(R"(remove the empty item, or quote one that starts with !)").glob();
    if (glob == "!") item.report("invalid-field", "names no project; write the name after the !");
    (glob.starts_with('!') ? choice.excluded : choice.included).push_back(glob.substr(glob.starts_with('!') ? 1 : 0));
  }
  if (projects.is_written() && projects.value().empty()) {
    projects.report("invalid-field", "names no project; list some, or remove it to mean the policy's own name");
  }
  if (selector.is_written()) choice.selector = read_label_selector(selector);
  if (!choice.included.empty()) return choice;

  // A broken policy must still fail the projects that it was meant for, and not every project.
  const bool selects = choice.selector && (!choice.selector->empty() || selector.value() == Json::object());
  if (projects.value().is_string()) {
    choice.included = {text_at(projects.value(), {})};
  } else {
    choice.included = {selects || !choice.excluded.empty() ? "*" : own_name};
  }
  return choice;
}

bool covers(const ProjectChoice& choice, std::string_view project, const std::map<std::string, std::string>* labels) {
  return any_glob_matches(choice.included, project) && !any_glob_matches(choice.excluded, project) &&
         (!choice.selector || (labels != nullptr && selects(*choice.selector, *labels)));
}

}  // namespace projectgate
