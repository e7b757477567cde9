#include "cli/output/check_report.h"

#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "base/text.h"
#include "cli/output/junit.h"
#include "cli/output/terminal.h"
#include "https/client.h"

namespace projectgate::cli {
namespace {

// Each exception once, since one may cover hundreds of objects.
void print_used_exceptions(std::span<const JudgedObject> results) {
  constexpr std::size_t most_named = 3;
  std::map<std::string, std::vector<std::string_view>> objects_by_exception;
  for (const JudgedObject& result : results) {
    for (const UsedException& exception : result.exceptions) {
      objects_by_exception[describe(exception) + ' ' + paint(Colour::faint, printable(describe(exception.where)))]
          .push_back(result.title);
    }
  }
  for (const auto& [exception, titles] : objects_by_exception) {
    const std::span named = std::span(titles).first(std::min(titles.size(), most_named));
    const std::size_t others = titles.size() - named.size();
    print(fmt::format("{}\n  for {}{}\n", exception, printable(join(named, ", ")),
                      others > 0 ? fmt::format(" and {} more", others) : ""));
  }
}

void print_check_text(std::span<const JudgedObject> results, const HelmTemplates& templates) {
  std::size_t denied = 0;
  for (const JudgedObject& result : results) {
    denied += result.allowed ? 0 : 1;
    print(fmt::format("{} {} {}\n{}", result.allowed ? paint(Colour::green, "allowed") : paint(Colour::red, "denied "),
                      printable(result.title), paint(Colour::faint, printable(templates.describe_place(result.where))),
                      format_findings(result.findings)));
  }
  print_used_exceptions(results);
  print(paint(Colour::bold, fmt::format("{} allowed, {} denied", results.size() - denied, denied)) + '\n');
}

void print_check_json(std::span<const JudgedObject> results, const HelmTemplates& templates) {
  Json items = Json::array();
  for (const JudgedObject& result : results) {
    Json& item = items.emplace_back(to_json(result));
    item["file"] = result.where.file;
    item["line"] = result.where.line;
    if (const std::string name = templates.name_at(result.where); !name.empty()) item["template"] = name;
    item["project"] = result.project;
  }
  print_json({{"results", std::move(items)}});
}

// What follows a message, in the formats whose fields for a place are the input's.
std::string template_suffix(const JudgedObject& result, const HelmTemplates& templates) {
  const std::string name = templates.name_at(result.where);
  return name.empty() ? "" : fmt::format(" (template {})", printable(name));
}

void print_check_junit(const std::string& project, std::span<const JudgedObject> results,
                       const HelmTemplates& templates) {
  std::vector<JunitCase> cases;
  for (const JudgedObject& result : results) {
    JunitCase& one = cases.emplace_back(JunitCase{result.where.file, result.title, result.where});
    const auto add_line = [](std::string& text, const std::string& line) { text += (text.empty() ? "" : "\n") + line; };
    for (const Finding& finding : result.findings) {
      add_line(finding.mode == Mode::enforce ? one.failure : one.output,
               describe(finding) + template_suffix(result, templates));
    }
    for (const UsedException& exception : result.exceptions) add_line(one.output, describe(exception));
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

void print_check_sarif(std::span<const JudgedObject> results, const HelmTemplates& templates) {
  Json run = {{"results", Json::array()}};
  std::set<std::string> rule_ids;
  // In SARIF, either every result of a run has `suppressions` or none has.
  const bool suppresses = std::ranges::any_of(results, [](const auto& each) { return !each.exceptions.empty(); });
  // `cause` is a finding or an exception.
  const auto add = [&](const JudgedObject& result, const auto& cause, std::string_view level) -> Json& {
    Json& item = run["results"].emplace_back();
    item["ruleId"] = *rule_ids.insert(cause.policy + (cause.policy.empty() ? "" : "/") + cause.rule).first;
    item["level"] = level;
    item["message"]["text"] = sarif_text(result.title + ": " + describe(cause) + template_suffix(result, templates));
    if (const std::string name = templates.name_at(result.where); !name.empty()) item["properties"]["template"] = name;
    item["locations"].push_back(sarif_location(result.where));
    if (!cause.where.file.empty()) item["relatedLocations"].push_back(sarif_location(cause.where));
    if (suppresses) item["suppressions"] = Json::array();
    return item;
  };
  for (const JudgedObject& result : results) {
    for (const Finding& finding : result.findings) {
      Json& item = add(result, finding,
                       finding.mode == Mode::enforce ? "error"
                       : finding.mode == Mode::warn  ? "warning"
                                                     : "note");
      if (finding.is_existing) item["properties"]["existing"] = true;
    }
    for (const UsedException& exception : result.exceptions) {
      // The rule did not run, so this is no failure.
      Json& item = add(result, exception, "none");
      item["kind"] = "notApplicable";
      item["suppressions"].push_back(
          {{"kind", "external"}, {"status", "accepted"}, {"justification", exception.reason}});
    }
  }
  Json& driver = run["tool"]["driver"] = {{"name", "projectgate"}, {"rules", Json::array()}};
  for (const std::string& id : rule_ids) driver["rules"].push_back({{"id", id}});
  Json report = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  report["runs"].push_back(std::move(run));
  print_json(report);
}

}  // namespace

void print_check_report(std::string_view format, const std::string& project, std::span<const JudgedObject> results,
                        const HelmTemplates& templates) {
  if (format == "json") return print_check_json(results, templates);
  if (format == "junit") return print_check_junit(project, results, templates);
  if (format == "sarif") return print_check_sarif(results, templates);
  print_check_text(results, templates);
}

}  // namespace projectgate::cli
