#include <nlohmann/json.hpp>

#include "audit/formats.h"

namespace projectgate::audit {
namespace {

std::string json_opening() {
  return "{\"results\":[\n";
}

std::string json_entry(const Judgement& judgement, bool is_first) {
  Json entry = to_json(judgement);
  entry.update({{"apiVersion", judgement.api_version()}, {"project", judgement.project}, {"app", judgement.app}});
  if (judgement.change) entry["change"] = name_of(*judgement.change);
  if (judgement.forecast) entry["onceEnforced"] = name_of(*judgement.forecast);
  return (is_first ? " " : ",") + to_text(entry) + "\n";
}

std::string json_closing(const Summary& summary) {
  Json unreadable = Json::array();
  for (const auto& gap : summary.gaps) unreadable.push_back({{"what", gap.what}, {"reason", gap.reason}});
  Json totals = {{"objects", summary.objects}, {"denied", summary.denied}, {"flagged", summary.flagged}};
  if (summary.existing > 0) totals["existing"] = summary.existing;
  if (summary.excepted > 0) totals["excepted"] = summary.excepted;
  if (summary.forecasts) {
    Json& by_project = totals["onceEnforced"] = Json::object();
    for (const auto& [project, each] : *summary.forecasts) {
      by_project[project] = {{"denied", each.denied}, {"excusable", each.excusable}, {"existing", each.existing}};
    }
  }
  if (!summary.policies_without_project.empty()) totals["policiesWithoutProject"] = summary.policies_without_project;
  if (summary.compares) {
    totals["newlyDenied"] = summary.newly_denied;
    totals["newlyAllowed"] = summary.newly_allowed;
  }
  return fmt::format("],\n\"unreadable\":{},\n\"notSeen\":{},\n\"summary\":{}}}\n", to_text(unreadable),
                     to_text(Json(summary.blind_spots)), to_text(totals));
}

}  // namespace

const Format json_format = {json_opening, json_entry, json_closing};

}  // namespace projectgate::audit
