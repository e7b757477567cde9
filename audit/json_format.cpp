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
  return (is_first ? " " : ",") + to_text(entry) + "\n";
}

std::string json_closing(const Summary& summary) {
  Json unreadable = Json::array();
  for (const auto& gap : summary.gaps) unreadable.push_back({{"what", gap.what}, {"reason", gap.reason}});
  Json totals = {{"objects", summary.objects}, {"denied", summary.denied}, {"flagged", summary.flagged}};
  if (summary.compares) {
    totals["newlyDenied"] = summary.newly_denied;
    totals["newlyAllowed"] = summary.newly_allowed;
  }
  return fmt::format("],\n\"unreadable\":{},\n\"summary\":{}}}\n", to_text(unreadable), to_text(totals));
}

}  // namespace

const Format json_format = {json_opening, json_entry, json_closing};

}  // namespace projectgate::audit
