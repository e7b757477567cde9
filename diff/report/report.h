#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/compare/secret_mask.h"
#include "base/json/json.h"
#include "policy/verdict.h"

namespace projectgate::diff {

struct Change : JudgedObject {
  std::string change;  // add, remove or modify
  std::string diff;
};

struct ApplicationReport {
  std::string name;    // "namespace/name"
  std::string access;  // get, full or update
  std::vector<std::string> ignored = {};
  std::vector<std::string> warnings = {};
  std::vector<Change> changes = {};
  std::vector<JudgedObject> unchanged = {};  // those with findings, of what the sync writes and no diff shows
  bool allows_unchanged = true;              // false if the sync would fail for a reason that is among the warnings
  JudgedObject itself = {};                  // by the `applications` rules
  std::string change = {};                   // add or remove, if the Application itself comes or goes
  std::string error = {};                    // why it could not be previewed
};

// What `-o json` prints and the service answers. The other formats are made from it, so they are the same for both.
// `skipped` counts the Applications that the change cannot have touched.
Json report_json(const std::vector<ApplicationReport>& applications, std::size_t skipped = 0);

// Hides Secret values in all of its own texts. Those of its changes are masked already.
void mask_texts(const SecretMask& mask, ApplicationReport& report);

// Drops the hunks in which only these keys change, and the changes that have no other hunk. Keys are globs. An object
// with a finding stays as it is.
void hide_keys(Json& report, std::span<const std::string> keys);

// For a client of version 0.1, which shows only changes and warnings: adds a warning for each error and other finding.
void repeat_as_warnings(Json& report);

// How a warning ends that tells of a change that the caller may not preview.
constexpr std::string_view ignored_for_access = "needs update access, and was ignored";
// Whether there is such a change, to an Application, to a child or to a .argocd-source.yaml.
bool has_ignored_changes(const Json& report);

// Whether an Application could not be previewed. `allowed` speaks only of the others.
bool has_errors(const Json& report);

// "Deployment team-a/web", for an item of `changes` or `unchanged`.
std::string change_title(const Json& change);
// "Application argocd/web" or "add Application argocd/web", for an item of `applications`.
std::string application_title(const Json& application);
// Whether an item of `applications` has anything to show besides its objects and its warnings.
bool has_news(const Json& application);
// One line, for an item of `findings`.
std::string finding_line(const Json& finding);
// "1 to add, 2 to modify, 0 to remove; 1 denied".
std::string summary_line(const Json& report);
// A line for each ignored field, and each other warning.
std::vector<std::string> warning_lines(const Json& report);

// A pull request comment. Diffs are left out as needed to stay within GitHub's limit; denials come first.
std::string format_markdown(const Json& report);

}  // namespace projectgate::diff
