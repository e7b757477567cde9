#include <nlohmann/json.hpp>

#include "diff/access/authorize.h"
#include "diff/application_fields.h"
#include "diff/application_preview.h"
#include "diff/fetch/helm_repository.h"
#include "diff/fleet/member.h"
#include "diff/fleet/touched.h"

namespace projectgate::diff {
namespace {

bool reads_repository(const SharedJson& application, const RevisionChange& change) {
  if (!application) return false;
  const auto is_of_it = [&](const Json& source) {
    return !is_packaged_chart(source) && change.is_of(text_at(source, {"repoURL"}));
  };
  return std::ranges::any_of(sources_of(*application), is_of_it) ||
         is_of_it(value_at(*application, {"spec", "sourceHydrator", "drySource"}));
}

// A hydrator cannot be previewed, but that matters only to a change that touches what it reads.
Json with_dry_source(Json application) {
  const Json dry = value_at(application, {"spec", "sourceHydrator", "drySource"});
  if (!dry.is_object()) return application;
  for (const char* key : {"sourceHydrator", "sources"}) application["spec"].erase(key);
  application["spec"]["source"] = dry;
  return application;
}

class ApplicationVisit {
 public:
  ApplicationVisit(const FleetJob& job, Workspace& workspace, const Member& member)
      : job_(job),
        context_(job.context),
        workspace_(workspace),
        member_(member),
        reach_(context_.render, project_of(member), source_repos_of(context_, project_of(member))) {}

  Result<MemberOutcome> run() {
    const RevisionChange* change = job_.change;
    const bool reads =
        change != nullptr && (reads_repository(member_.live, *change) || reads_repository(member_.proposed, *change));
    const bool matters = change == nullptr || reads || member_.is_edited();
    // A cluster lists the children itself.
    if (!matters && context_.cluster) return outcome_;
    if (!TRY(caller_may(context_, "get", member_.either()))) return MemberOutcome{.is_hidden = true, .is_denied = true};
    outcome_.reads_repository = reads;

    const bool is_touched = reads && member_.live && look_at_sources().value_or(true);
    if (!outcome_.fatal.empty()) return outcome_;
    if (is_touched || member_.is_edited() || (matters && !job_.skips)) {
      preview();
    } else {
      outcome_.is_skipped = reads;
      if (!context_.cluster && may_be_parent(context_, workspace_, reach_, *member_.live, *change)) find_children();
    }
    return std::move(outcome_);
  }

 private:
  static std::string project_of(const Member& member) { return text_at(member.either(), {"spec", "project"}); }

  // Whether the live Application may be touched. A preview meets any error again, and reports it.
  Result<bool> look_at_sources() {
    const Json live = with_dry_source(*member_.live);
    const RevisionChange& change = *job_.change;
    TRY(check_spec(live));
    if (context_.render.shared) TRY(check_sources(context_, live));
    for (const Json& source : sources_of(live)) {
      if (is_packaged_chart(source) || !change.is_of(text_at(source, {"repoURL"}))) continue;
      outcome_.fatal = TRY(change.why_unknown(workspace_, reach_, source));
      if (!outcome_.fatal.empty()) return false;
      if (TRY(change.moves(workspace_, reach_, source))) outcome_.follows_base = true;
    }
    return outcome_.follows_base && may_be_touched(context_, workspace_, reach_, live, change);
  }

  void preview() {
    const Json none;
    workspace_.change = job_.change;
    auto result = preview_application(context_, workspace_, member_.live ? *member_.live : none,
                                      member_.proposed ? *member_.proposed : none);
    if (result) {
      take_children(*result);
      outcome_.report = std::move(result->report);
    } else if (result.error().status == 403) {
      outcome_.is_denied = true;
    } else {
      outcome_.report = report_on(member_.either());
      outcome_.report->error = describe(result.error());
      if (!member_.live || !member_.proposed) outcome_.report->change = member_.live ? "remove" : "add";
    }
  }

  void find_children() {
    if (const auto result = render_children(context_, workspace_, *member_.live)) {
      take_children(*result);
    } else {
      outcome_.is_skipped = false;
      outcome_.report = report_on(*member_.live);
      outcome_.report->error = "it may have children, which cannot be found: " + describe(result.error());
    }
  }

  void take_children(const ApplicationPreview& preview) {
    for (const auto* children : {&preview.children, &preview.sets}) {
      for (const auto& [name, child] : *children) {
        const Member member = {child.live, child.proposed};
        outcome_.children[member_key(member.either())] = member;
      }
    }
  }

  const FleetJob& job_;
  const Context& context_;
  Workspace& workspace_;
  const Member& member_;
  Reach reach_;
  MemberOutcome outcome_;
};

}  // namespace

Result<MemberOutcome> visit_application(const FleetJob& job, Workspace& workspace, const Member& member) {
  return ApplicationVisit(job, workspace, member).run();
}

}  // namespace projectgate::diff
