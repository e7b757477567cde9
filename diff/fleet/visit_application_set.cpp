#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/access/allow_list.h"
#include "diff/appset/application_set.h"
#include "diff/fleet/member.h"

namespace projectgate::diff {
namespace {

// How an ApplicationSet's text bears on the repository.
struct Mentions {
  bool is_named = false;
  bool is_templated = false;  // some repoURL could turn out to be it
  bool follows_pull_requests = false;
};

void find_mentions(const Json& spec, const RevisionChange& change, Mentions& mentions) {
  for (std::vector<const Json*> pending = {&spec}; !pending.empty();) {
    const Json& value = *pending.back();
    pending.pop_back();
    if (value.is_string() && change.is_of(text_at(value, {}))) mentions.is_named = true;
    if (has_text(text_at(value, {"repoURL"}), "{{") || has_text(text_at(value, {"templatePatch"}), "repoURL")) {
      mentions.is_templated = true;
    }
    if (value_at(value, {"pullRequest"}).is_object()) mentions.follows_pull_requests = true;
    if (!value.is_structured()) continue;
    for (const Json& item : value) pending.push_back(&item);
  }
}

class SetVisit {
 public:
  SetVisit(const FleetJob& job, Workspace& workspace, const Member& member, const std::vector<SharedJson>& owned)
      : job_(job),
        context_(job.context),
        workspace_(workspace),
        member_(member),
        owned_(owned),
        report_(report_on(member.either())) {}

  Result<MemberOutcome> run() {
    for (const SharedJson& side : {member_.live, member_.proposed}) {
      if (side && job_.change != nullptr) find_mentions(value_at(*side, {"spec"}), *job_.change, mentions_);
    }
    if (job_.change != nullptr && !member_.is_edited() && !mentions_.is_named && !mentions_.is_templated) {
      return outcome_;
    }
    outcome_.is_hidden = !TRY(caller_may(context_, "get", member_.either()));
    outcome_.reads_repository = mentions_.is_named;
    const bool may_edit = !outcome_.is_hidden && TRY(may_write());
    if (!may_edit && member_.proposed) {
      // Generators and templates choose which files and clusters are read, and where their content ends up.
      outcome_.is_denied = outcome_.is_hidden || !member_.live ||
                           !same_when_stored(value_at(*member_.live, {"spec"}), value_at(*member_.proposed, {"spec"}));
      if (!member_.live) return outcome_;
      member_.proposed = member_.live;
    }
    if (may_edit) report_.access = "update";
    expand(may_edit);
    if (!report_.error.empty() || !report_.warnings.empty()) outcome_.report = std::move(report_);
    return std::move(outcome_);
  }

 private:
  Result<bool> may_write() const {
    if (!member_.live) return caller_may(context_, "create", *member_.proposed);
    if (!TRY(caller_may(context_, "update", *member_.live))) return false;
    return !member_.proposed || !member_.is_edited() || TRY(caller_may(context_, "update", *member_.proposed));
  }

  void expand(bool may_edit) {
    Reach reach = generator_reach(context_, member_.either());
    Result<GeneratedApplications> before = GeneratedApplications();
    if (member_.live) before = generate(*member_.live, reach, false);
    Result<GeneratedApplications> after = GeneratedApplications();
    if (member_.live && !member_.is_edited() && !generators_move_) {
      after = before;
    } else if (member_.proposed && may_edit) {
      Reach own = generator_reach(context_, *member_.proposed);
      after = generate(*member_.proposed, own, true);
    } else if (member_.proposed) {
      reach.freeze();
      after = generate(*member_.proposed, reach, true);
    }
    if (!after) return give_up(describe(after.error()));

    report_.warnings = after->warnings;
    if (before) {
      for (Json& each : before->applications) add(&Member::live, std::make_shared<const Json>(std::move(each)));
    } else {
      report_.warnings.push_back("before the change it cannot be expanded: " + describe(before.error()));
      for (const SharedJson& each : owned_) add(&Member::live, each);
    }
    for (Json& each : after->applications) add(&Member::proposed, std::make_shared<const Json>(std::move(each)));
  }

  void add(SharedJson Member::*side, const SharedJson& application) {
    outcome_.children[member_key(*application)].*side = application;
  }

  // If the change cannot alter what it makes, the live Applications that it owns are as good as an expansion.
  void give_up(const std::string& why) {
    const bool may_differ =
        job_.change == nullptr || member_.is_edited() ||
        (generators_move_ && git_generators_differ(context_, workspace_, *member_.live, *job_.change));
    // Files, unlike a cluster, may leave out the Applications that it has made.
    const bool misses_none =
        context_.cluster || !owned_.empty() || !mentions_.is_named || mentions_.follows_pull_requests;
    if (!may_differ && misses_none) {
      report_.warnings.push_back("only its live Applications are previewed: " + why);
      return;
    }
    report_.error = why;
    outcome_.children_error = "its ApplicationSet cannot be expanded; a preview with get access to that shows why";
    for (const SharedJson& each : owned_) outcome_.children[member_key(*each)] = {each, each};
    for (const SharedJson& each : generated_) outcome_.children[member_key(*each)] = {each, each};
  }

  Result<GeneratedApplications> generate(const Json& set, Reach& reach, bool is_proposed) {
    const Redirect redirect = [&](const std::string& url, const std::string& revision) -> Result<std::string> {
      if (job_.change == nullptr || !job_.change->is_of(url)) return revision;
      TRY(reach.admit(url));
      const Reach anonymous(context_.render, reach.project(), {});
      const Json source = {{"repoURL", url}, {"targetRevision", revision}};
      if (!TRY(job_.change->moves(workspace_, reach.is_new(url) ? anonymous : reach, source))) return revision;
      generators_move_ = outcome_.follows_base = outcome_.reads_repository = true;
      return is_proposed ? job_.change->revision : revision;
    };
    auto made = generate_applications(context_, workspace_, set, redirect, &reach);
    if (is_proposed) return made;
    if (made) {
      for (const Json& each : made->applications) generated_.push_back(std::make_shared<const Json>(each));
    } else if (job_.change != nullptr) {
      // It may have failed before it came to the generator that the change repairs.
      for (const auto& read : generator_repositories(set)) {
        if (job_.change->is_of(read.url)) generators_move_ = true;
      }
    }
    return made;
  }

  const FleetJob& job_;
  const Context& context_;
  Workspace& workspace_;
  Member member_;
  const std::vector<SharedJson>& owned_;
  std::vector<SharedJson> generated_;  // before the change
  Mentions mentions_;
  bool generators_move_ = false;
  ApplicationReport report_;
  MemberOutcome outcome_;
};

}  // namespace

Result<MemberOutcome> visit_application_set(const FleetJob& job, Workspace& workspace, const Member& member,
                                            const std::vector<SharedJson>& owned) {
  return SetVisit(job, workspace, member, owned).run();
}

}  // namespace projectgate::diff
