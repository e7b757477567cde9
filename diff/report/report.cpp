#include "diff/report/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace projectgate::diff {
namespace {

// "; of 43 Applications, 1 added, 40 skipped as untouched", or "" if there is nothing to count.
std::string application_counts(const Json& report) {
  std::map<std::string, std::size_t> counts;
  const auto applications = items_at(report, {"applications"});
  for (const auto& application : applications) {
    ++counts[application.contains("error") ? "error" : text_at(application, {"change"})];
  }
  if (const Json& skipped = value_at(report, {"skipped"}); skipped.is_number_unsigned()) counts["skip"] = skipped;
  std::vector<std::string> parts;
  for (const auto& [key, words] : {std::pair("error", "not previewed"), std::pair("add", "added"),
                                   std::pair("remove", "removed"), std::pair("skip", "skipped as untouched")}) {
    if (counts[key] > 0) parts.push_back(fmt::format("{} {}", counts[key], words));
  }
  const std::size_t total = applications.size() + counts["skip"];
  if (parts.empty() || (total == 1 && counts["error"] + counts["skip"] == 0)) return "";
  return fmt::format("; of {} Application{}, {}", total, total == 1 ? "" : "s", join(parts, ", "));
}

Json object_json(const JudgedObject& object, const std::string& application, const std::string& change) {
  Json item = to_json(object);
  item.update({{"application", application}, {"change", change}, {"group", object.group}});
  if (!object.where.file.empty() && !object.findings.empty()) item["template"] = object.where.file;
  return item;
}

}  // namespace

Json report_json(const std::vector<ApplicationReport>& applications, std::size_t skipped) {
  Json report = {{"allowed", true}, {"applications", Json::array()}, {"changes", Json::array()}};
  if (skipped > 0) report["skipped"] = skipped;
  std::set<std::string> ignored;
  for (const auto& application : applications) {
    const bool is_allowed = application.itself.allowed && application.allows_unchanged &&
                            std::ranges::all_of(application.changes, &Change::allowed) &&
                            std::ranges::all_of(application.unchanged, &JudgedObject::allowed);
    if (!is_allowed) report["allowed"] = false;
    ignored.insert(application.ignored.begin(), application.ignored.end());
    Json& item = report["applications"].emplace_back(to_json(application.itself));
    item.erase("kind");
    item.erase("namespace");
    item.update({{"name", application.name},
                 {"access", application.access},
                 {"ignored", application.ignored},
                 {"warnings", application.warnings}});
    if (!application.change.empty()) item["change"] = application.change;
    if (!application.error.empty()) item["error"] = application.error;
    for (const auto& change : application.changes) {
      report["changes"].emplace_back(object_json(change, application.name, change.change))["diff"] = change.diff;
    }
    for (const auto& object : application.unchanged) {
      report["unchanged"].push_back(object_json(object, application.name, "sync"));
    }
  }
  report["ignored"] = ignored;
  return report;
}

void mask_texts(const SecretMask& mask, ApplicationReport& report) {
  report.name = mask.applied_to(report.name);
  report.error = mask.applied_to(report.error);
  for (auto& warning : report.warnings) warning = mask.applied_to(warning);
  for (auto& finding : report.itself.findings) finding.message = mask.applied_to(finding.message);
}

void repeat_as_warnings(Json& report) {
  for (Json& application : report["applications"]) {
    Json& warnings = application["warnings"];
    if (application.contains("error")) warnings.push_back("not previewed: " + text_at(application, {"error"}));
    for (const Json& finding : items_at(application, {"findings"})) warnings.push_back(finding_line(finding));
    for (const Json& object : items_at(report, {"unchanged"})) {
      if (text_at(object, {"application"}) != text_at(application, {"name"})) continue;
      for (const Json& finding : items_at(object, {"findings"})) {
        warnings.push_back(fmt::format("{} is unchanged, but: {}", change_title(object), finding_line(finding)));
      }
    }
  }
}

bool has_ignored_changes(const Json& report) {
  return std::ranges::any_of(warning_lines(report),
                             [](const std::string& line) { return line.ends_with(ignored_for_access); });
}

bool has_errors(const Json& report) {
  return std::ranges::any_of(items_at(report, {"applications"}),
                             [](const Json& each) { return each.contains("error"); });
}

std::string change_title(const Json& change) {
  return printable(
      describe(ObjectKey{"", text_at(change, {"kind"}), text_at(change, {"namespace"}), text_at(change, {"name"})}));
}

std::string application_title(const Json& application) {
  const std::string change = text_at(application, {"change"});
  return printable(
      fmt::format("{}{}Application {}", change, change.empty() ? "" : " ", text_at(application, {"name"})));
}

bool has_news(const Json& application) {
  return application.contains("error") || application.contains("change") ||
         !items_at(application, {"findings"}).empty();
}

std::string finding_line(const Json& finding) {
  const std::string policy = text_at(finding, {"policy"});
  const std::string mode = text_at(finding, {"mode"});
  return printable(fmt::format("{}: {}{}rule {}: {}", mode == "enforce" ? "denied" : mode, policy,
                               policy.empty() ? "" : ", ", text_at(finding, {"rule"}), text_at(finding, {"message"})));
}

std::string summary_line(const Json& report) {
  std::map<std::string, int> counts;
  for (const auto& change : items_at(report, {"changes"})) {
    ++counts[text_at(change, {"change"})];
    if (!true_at(change, {"allowed"})) ++counts["denied"];
  }
  std::string line = counts.empty() ? "No changes"
                                    : fmt::format("{} to add, {} to modify, {} to remove", counts["add"],
                                                  counts["modify"], counts["remove"]);
  if (counts["denied"] > 0) line += fmt::format("; {} denied", counts["denied"]);
  if (const Json& hidden = value_at(report, {"hidden"}); hidden.is_number())
    line += fmt::format("; {} hidden", to_text(hidden));
  // An older service says nothing of the Application itself.
  const auto is_denied = [](const Json& judged) { return value_at(judged, {"allowed"}) == false; };
  if (std::ranges::any_of(items_at(report, {"applications"}), is_denied)) {
    line += "; an Application is denied";
  } else if (std::ranges::any_of(items_at(report, {"unchanged"}), is_denied)) {
    line += "; unchanged objects are denied";
  } else if (!true_at(report, {"allowed"}) && counts["denied"] == 0) {
    line += "; the sync will fail";
  }
  return line + application_counts(report);
}

std::vector<std::string> warning_lines(const Json& report) {
  std::vector<std::string> lines;
  for (const auto& warning : texts_at(report, {"warnings"})) lines.push_back(printable(warning));
  for (const auto& application : items_at(report, {"applications"})) {
    const std::string name = text_at(application, {"name"});
    for (const auto& path : texts_at(application, {"ignored"})) {
      lines.push_back(printable(fmt::format("{}: the change to {} {}", name, path, ignored_for_access)));
    }
    for (const auto& warning : texts_at(application, {"warnings"})) {
      lines.push_back(printable(fmt::format("{}: {}", name, warning)));
    }
  }
  return lines;
}

}  // namespace projectgate::diff
