#include "policy/model/policy_notices.h"

#include <algorithm>

#include "base/text.h"
#include "policy/model/glob.h"

namespace projectgate {
namespace {

constexpr std::chrono::weeks expiry_notice{2};

bool names_one_project(std::string_view glob) {
  return glob.find_first_of("*?[\\") == std::string_view::npos;
}

bool excludes_all_that_it_includes(const ProjectChoice& choice) {
  return std::ranges::all_of(choice.included, [&](const std::string& glob) {
    return contains(choice.excluded, glob) || contains(choice.excluded, "*") ||
           (names_one_project(glob) && any_glob_matches(choice.excluded, glob));
  });
}

// A policy that only names its projects may well come before them.
std::optional<Notice> notice_of_no_projects(const ProjectChoice& choice, CoveredProjects covered) {
  const bool narrows = choice.selector || !choice.excluded.empty();
  if (!narrows || !(covered ? covered->empty() : excludes_all_that_it_includes(choice))) return std::nullopt;
  const bool blames_selector = choice.selector && !excludes_all_that_it_includes(choice);
  return Notice{Notice::Kind::no_projects,
                blames_selector
                    ? "spec.projectSelector: it leaves no AppProject, so the policy applies to nothing; correct it or "
                      "`projects`, or label the projects"
                    : "spec.projects: its exclusions leave no AppProject, so the policy applies to nothing; correct "
                      "the globs",
                choice.where};
}

bool may_match_a_project(const Exception& exception, const ProjectChoice& choice, CoveredProjects covered) {
  // Where no project is covered, that is the fault, and not each exception.
  if (covered && !covered->empty()) {
    return std::ranges::any_of(*covered,
                               [&](const std::string& name) { return name_glob_matches(exception.project, name); });
  }
  return !names_one_project(exception.project) || (any_glob_matches(choice.included, exception.project) &&
                                                   !any_glob_matches(choice.excluded, exception.project));
}

}  // namespace

std::vector<Notice> notices_of(const Policy& policy, CoveredProjects covered, Timestamp now) {
  std::vector<Notice> notices;
  if (auto notice = notice_of_no_projects(policy.projects, covered)) notices.push_back(std::move(*notice));
  for (const Exception& exception : policy.exceptions) {
    const auto add = [&](Notice::Kind kind, const std::string& what) {
      notices.push_back(
          {kind, fmt::format("{}: the exception from {} {}", exception.field, json_quoted(exception.rule), what),
           exception.where});
    };
    const std::optional<Timestamp>& expires = exception.expires;
    if (expires && now >= *expires) {
      add(Notice::Kind::expired_exception,
          fmt::format("expired at {}, so the rule applies again; remove it; to allow its objects again, set a later "
                      "`expires`",
                      format_timestamp(*expires)));
    } else if (!may_match_a_project(exception, policy.projects, covered)) {
      add(Notice::Kind::unmatched_exception,
          fmt::format("matches no project that this policy covers, with `project: {}`; remove it, or correct that",
                      json_quoted(exception.project)));
    } else if (expires && now + expiry_notice >= *expires) {
      add(Notice::Kind::expiring_exception,
          fmt::format("expires within two weeks, at {}; mend its objects by then; to allow them for longer, set a "
                      "later `expires`",
                      format_timestamp(*expires)));
    }
  }
  return notices;
}

std::optional<Timestamp> next_change_of_notices(const Policy& policy, Timestamp now) {
  std::optional<Timestamp> next;
  for (const Exception& exception : policy.exceptions) {
    if (!exception.expires || *exception.expires <= now) continue;
    const Timestamp noticed = *exception.expires - expiry_notice;
    next = std::min(next.value_or(Timestamp::max()), noticed > now ? noticed : *exception.expires);
  }
  return next;
}

}  // namespace projectgate
