#include "diff/appset/go_templates.h"

#include <nlohmann/json.hpp>

#include <array>
#include <fstream>

#include "base/text.h"
#include "diff/appset/chart_files.h"
#include "diff/appset/parameters.h"

namespace projectgate::diff {
namespace {

using ChartFiles = std::map<std::string, std::string>;

std::string chart_metadata(const std::string& name, const Json& annotations) {
  return to_yaml({{"apiVersion", "v2"}, {"name", name}, {"version", "1.0.0"}, {"annotations", annotations}});
}

// Takes the string maps out of parameters, and gives each distinct one a subchart. chart/run.tpl puts them back.
class StringMapCharts {
 public:
  explicit StringMapCharts(ChartFiles& files) : files_(files) {}

  void extract(Json& value, Json& path, Json& found) {
    const bool is_marked = value.is_object() && value.erase(string_map_mark) > 0;
    const auto is_text = [](const Json& member) { return member.is_string(); };
    if (is_marked && !path.empty() && path.back().is_string() && std::all_of(value.begin(), value.end(), is_text)) {
      const auto [chart, is_new] = names_.emplace(to_text(value), fmt::format("m{}", names_.size()));
      if (is_new) files_["charts/" + chart->second + "/Chart.yaml"] = chart_metadata(chart->second, value);
      found.push_back({{"path", path}, {"chart", chart->second}});
      value = nullptr;
      return;
    }
    std::size_t index = 0;
    for (auto member = value.begin(); member != value.end(); ++member, ++index) {
      if (!member->is_structured()) continue;
      path.push_back(value.is_object() ? Json(member.key()) : Json(index));
      extract(*member, path, found);
      path.erase(path.size() - 1);
    }
  }

 private:
  ChartFiles& files_;
  std::map<std::string, std::string> names_;
};

Result<void> write_chart(const fs::path& folder, const Rewriting& rewriting, std::span<const GoJob> jobs) {
  ChartFiles files = {{"Chart.yaml", chart_metadata("appset", Json::object())},
                      {"templates/_functions.tpl", std::string(appset_chart_file("functions.tpl"))},
                      {"templates/run.yaml", std::string(appset_chart_file("run.tpl"))}};
  // A file each, so that a stray `end` is a syntax error and closes nothing of ours.
  for (std::size_t i = 0; i < rewriting.templates.size(); ++i) {
    files[fmt::format("templates/_t{}", i)] = rewriting.templates[i];
  }
  StringMapCharts charts(files);
  Tally tally;
  Json listed = Json::array();
  for (const GoJob& job : jobs) {
    TRY(tally.add(*job.parameters));
    Json item = {{"parameters", *job.parameters}, {"templates", job.templates}, {"stringMaps", Json::array()}};
    Json path = Json::array();
    charts.extract(item["parameters"], path, item["stringMaps"]);
    listed.push_back(std::move(item));
  }
  // Beside the chart, whose files helm limits in size.
  files["../jobs.json"] = to_text(listed);
  fs::create_directories(folder);
  for (const auto& [name, text] : files) {
    fs::create_directories((folder / name).parent_path());
    // Not write_file(), which waits for the disk: there may be thousands.
    if (!(std::ofstream(folder / name) << text << std::flush))
      return fail("cannot write a temporary file; check TMPDIR");
  }
  return {};
}

// What follows the last `marker`, as far as it is letters and digits or one of `others`.
std::string_view word_after(std::string_view text, std::string_view marker, std::string_view others) {
  const auto at = text.rfind(marker);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + marker.size());
  const auto belongs = [&](char letter) { return is_alphanumeric(letter) || has_text(others, letter); };
  return text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
}

std::string refusal_at(const CallSite& site, std::string_view reason) {
  const std::string start = site.place + ": " + site.subject;
  if (reason == "missing") return start + " is missing from a parameter set, and missingkey=error is set";
  if (reason == "null") return start + " reads a key of null";
  if (reason == "yaml") return start + " was given text that is not YAML of that type";
  if (reason == "called") return start + " was called";
  return start + " was given the wrong number or type of arguments";
}

std::string_view cause_in(std::string_view message) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> causes = {{
      {"undefined variable", "a variable is not defined"},
      {"parse error", "this is not a valid Go template"},
      {"wrong type for value", "a function was given a value of the wrong type"},
      {"invalid value; expected", "a function was given a missing value"},
      {"wrong number of args", "a function was given the wrong number of arguments"},
      {"nil pointer evaluating", "a key was read from a missing value"},
      {"can't evaluate field", "a key was read from a value that is no map"},
      {"range can't iterate", "range was given a value that is no list or map"},
      {"index of", "index was given a missing value"},
  }};
  for (const auto& [helms, ours] : causes) {
    if (has_text(message, helms)) return ours;
  }
  return "the template failed";
}

std::string explain_failure(const Rewriting& rewriting, const std::string& message) {
  if (!message.starts_with("helm failed with exit code")) return "Go templates are run by helm: " + message;
  const auto refusal = split(word_after(message, "projectgate-site-", "-"), '-');
  if (refusal.size() == 2) {
    const auto site = parse_number<std::size_t>(refusal[0]).value_or(rewriting.sites.size());
    if (site < rewriting.sites.size()) return refusal_at(rewriting.sites[site], refusal[1]);
  }
  std::string place = "a Go template";
  for (std::string_view rest = message; has_text(rest, "templates/_t");
       rest = rest.substr(0, rest.rfind("templates/_t"))) {
    const auto numbers = split(word_after(rest, "templates/_t", ":"), ':');
    if (numbers.size() < 2) continue;
    const auto index = parse_number<std::size_t>(numbers[0]).value_or(rewriting.fields.size());
    if (index >= rewriting.fields.size()) continue;
    place = fmt::format("{}, line {}", rewriting.fields[index], parse_number<int>(numbers[1]).value_or(1));
    break;
  }
  return fmt::format("{}: {}; `argocd appset generate` shows the values", place, cause_in(message));
}

}  // namespace

Result<std::vector<std::string>> run_go_templates(Workspace& workspace, const Rewriting& rewriting,
                                                  std::span<const GoJob> jobs) {
  const ScratchFolder folder = TRY(ScratchFolder::make());
  TRY(write_chart(folder.path() / "appset", rewriting, jobs));
  const auto output = workspace.run({"helm", "template", "--set-file=jobs=jobs.json", "appset", "./appset"},
                                    folder.path(), workspace.clean_environment());
  if (!output) return fail("{}", explain_failure(rewriting, output.error().message));

  auto encoded = split(word_after(*output, "filled: \"", "+/=,"), ',');
  std::size_t expected = 0;
  for (const GoJob& job : jobs) expected += job.templates.size();
  if (encoded.size() != expected + 1) return fail("helm did not print the templates' results; use helm 3.10 or later");
  encoded.pop_back();
  std::vector<std::string> texts;
  texts.reserve(expected);
  for (const auto text : encoded) texts.push_back(TRY(base64_decode(text)));
  return texts;
}

}  // namespace projectgate::diff
