#include "cli/output/check_report.h"

#include <nlohmann/json.hpp>

#include <set>

#include "base/text.h"
#include "cli/output/junit.h"
#include "cli/output/terminal.h"
#include "https/client.h"

namespace projectgate::cli {
namespace {

void print_check_text(std::span<const JudgedObject> results) {
  std::size_t denied = 0;
  for (const JudgedObject& result : results) {
    denied += result.allowed ? 0 : 1;
    print(fmt::format("{} {} {}\n{}", result.allowed ? paint(Colour::green, "allowed") : paint(Colour::red, "denied "),
                      printable(result.title), paint(Colour::faint, printable(describe(result.where))),
                      format_findings(result.findings)));
  }
  print(paint(Colour::bold, fmt::format("{} allowed, {} denied", results.size() - denied, denied)) + '\n');
}

void print_check_json(std::span<const JudgedObject> results) {
  Json items = Json::array();
  for (const JudgedObject& result : results) {
    Json& item = items.emplace_back(to_json(result));
    item["file"] = result.where.file;
    item["line"] = result.where.line;
    item["project"] = result.project;
  }
  print_json({{"results", std::move(items)}});
}

void print_check_junit(const std::string& project, std::span<const JudgedObject> results) {
  std::vector<JunitCase> cases;
  for (const JudgedObject& result : results) {
    JunitCase& one = cases.emplace_back(JunitCase{result.where.file, result.title, result.where});
    for (const Finding& finding : result.findings) {
      std::string& text = finding.mode == Mode::enforce ? one.failure : one.output;
      text += (text.empty() ? "" : "\n") + describe(finding);
    }
  }
  print(format_junit("projectgate check: " + project, cases));
}

Json sarif_location(const Location& where) {
  const std::string_view path = std::string_view(where.file).substr(where.file.starts_with("./") ? 2 : 0);
  const std::string uri =
      (where.file.starts_with('/') ? "file://" : "") + join(split(path, '/'), "/", https::url_escaped);
  Json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri;
  location["physicalLocation"]["region"]["startLine"] = std::max(where.line, 1);
  return location;
}

// In SARIF's messages, brackets would make a link.
std::string sarif_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

void print_check_sarif(std::span<const JudgedObject> results) {
  Json run = {{"results", Json::array()}};
  std::set<std::string> rule_ids;
  for (const JudgedObject& result : results) {
    for (const Finding& finding : result.findings) {
      Json& item = run["results"].emplace_back();
      item["ruleId"] = *rule_ids.insert(finding.policy + (finding.policy.empty() ? "" : "/") + finding.rule).first;
      item["level"] = finding.mode == Mode::enforce ? "error" : finding.mode == Mode::warn ? "warning" : "note";
      item["message"]["text"] = sarif_text(result.title + ": " + describe(finding));
      item["locations"].push_back(sarif_location(result.where));
      if (!finding.where.file.empty()) item["relatedLocations"].push_back(sarif_location(finding.where));
    }
  }
  Json& driver = run["tool"]["driver"] = {{"name", "projectgate"}, {"rules", Json::array()}};
  for (const std::string& id : rule_ids) driver["rules"].push_back({{"id", id}});
  Json report = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  report["runs"].push_back(std::move(run));
  print_json(report);
}

}  // namespace

void print_check_report(std::string_view format, const std::string& project, std::span<const JudgedObject> results) {
  if (format == "json") return print_check_json(results);
  if (format == "junit") return print_check_junit(project, results);
  if (format == "sarif") return print_check_sarif(results);
  print_check_text(results);
}

}  // namespace projectgate::cli
