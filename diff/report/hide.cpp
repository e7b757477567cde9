#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "diff/report/report.h"
#include "policy/model/glob.h"

namespace projectgate::diff {
namespace {

// For a line of a diff, with its mark.
bool sets_hidden_key(std::string_view line, std::span<const std::string> keys) {
  const std::string_view text = trim(line.substr(1));
  const std::size_t colon = text.find(": ");
  return colon != std::string_view::npos && std::ranges::any_of(keys, [&](const std::string& key) {
           return destination_glob_matches(key, text.substr(0, colon));
         });
}

// "" if no hunk is left.
std::string without_hidden_hunks(std::string_view diff, std::span<const std::string> keys) {
  constexpr std::string_view hunk_start = "\n@@ ";
  std::size_t start = diff.find(hunk_start);
  if (start == std::string_view::npos) return std::string(diff);
  const std::string_view heading = diff.substr(0, start + 1);
  const auto is_noise = [&](std::string_view line) {
    return (!line.starts_with('+') && !line.starts_with('-')) || sets_hidden_key(line, keys);
  };
  std::string kept;
  while (start != std::string_view::npos) {
    const std::size_t end = diff.find(hunk_start, start + 1);
    const std::string_view hunk = diff.substr(start + 1, end - start);
    if (!std::ranges::all_of(split(hunk, '\n'), is_noise)) kept += hunk;
    start = end;
  }
  return kept.empty() ? "" : std::string(heading) + kept;
}

}  // namespace

void hide_keys(Json& report, std::span<const std::string> keys) {
  if (keys.empty() || !report.is_object()) return;
  Json shown = Json::array();
  std::size_t hidden = 0;
  for (Json change : items_at(report, {"changes"})) {
    if (text_at(change, {"change"}) == "modify" && items_at(change, {"findings"}).empty()) {
      const std::string diff = without_hidden_hunks(text_at(change, {"diff"}), keys);
      if (diff.empty()) {
        ++hidden;
        continue;
      }
      change["diff"] = diff;
    }
    shown.push_back(std::move(change));
  }
  report["changes"] = std::move(shown);
  if (hidden > 0) report["hidden"] = hidden;
}

}  // namespace projectgate::diff
