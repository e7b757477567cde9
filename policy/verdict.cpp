#include "policy/verdict.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace projectgate {

std::string_view name_of(Outcome outcome) {
  return outcome == Outcome::fail ? "fail" : "error";
}

std::string owner_name(const std::string& project, const Policy* policy) {
  return policy != nullptr ? "ProjectPolicy/" + policy->name : "AppProject/" + project;
}

std::string describe(const Finding& finding) {
  std::vector<std::string> source;
  if (!finding.project.empty()) source.push_back("project " + finding.project);
  if (!finding.policy.empty()) source.push_back(finding.policy);
  source.push_back("rule " + finding.rule);
  return printable(fmt::format("{} ({})", finding.message, join(source, ", ")));
}

std::string describe(const UsedException& exception) {
  const std::string until = exception.expires ? " until " + format_timestamp(*exception.expires) : "";
  return printable(fmt::format("excepted{}: {} (project {}, {}, rule {})", until,
                               exception.reason.empty() ? "no reason is given" : exception.reason, exception.project,
                               exception.policy, exception.rule));
}

Json to_json(const std::vector<Finding>& findings) {
  Json array = Json::array();
  for (const Finding& finding : findings) {
    array.push_back({{"project", finding.project},
                     {"policy", finding.policy},
                     {"rule", finding.rule},
                     {"outcome", name_of(finding.outcome)},
                     {"mode", name_of(finding.mode)},
                     {"message", finding.message}});
    if (finding.is_existing) array.back()["existing"] = true;
  }
  return array;
}

Json to_json(const JudgedObject& object) {
  Json json = {{"kind", object.kind},
               {"namespace", object.namespace_name},
               {"name", object.name},
               {"allowed", object.allowed},
               {"findings", to_json(object.findings)}};
  for (const UsedException& each : object.exceptions) {
    Json exception = {{"project", each.project}, {"policy", each.policy}, {"rule", each.rule}, {"reason", each.reason}};
    if (each.expires) exception["expires"] = format_timestamp(*each.expires);
    json["exceptions"].push_back(std::move(exception));
  }
  return json;
}

}  // namespace projectgate
