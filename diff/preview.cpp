#include "diff/preview.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "diff/access/authorize.h"
#include "diff/application_fields.h"
#include "diff/application_preview.h"
#include "diff/appset/application_set.h"
#include "diff/repository_preview.h"

namespace projectgate::diff {
namespace {

constexpr std::size_t application_count_limit = 500;

// An Application that is still to be previewed.
struct Visit {
  Json live;
  Json proposed;
  std::vector<std::string> lineage;  // from the root down to itself
  bool is_edited = false;            // in its parent's manifests, whatever the live one is
};

// Whether Argo CD's last look at an Application found no Application in it.
bool is_known_leaf(const Json& live) {
  const auto resources = items_at(live, {"status", "resources"});
  const auto is_child = [](const Json& resource) { return kind_in(resource) == "Application"; };
  return !resources.empty() && std::ranges::none_of(resources, is_child);
}

bool is_unchanged(const Visit& visit) {
  return value_at(visit.live, {"spec"}) == value_at(visit.proposed, {"spec"});
}

Result<Json> find_complete(const Context& context, const std::string& namespace_name, const std::string& name) {
  const Json live = TRY(context.find_live(namespace_name, name));
  return live.is_null() ? live : complete_application(live, namespace_name);
}

class TreeWalk {
 public:
  TreeWalk(const Context& context, Workspace& workspace, int depth)
      : context_(context), workspace_(workspace), depth_(static_cast<std::size_t>(depth)) {}

  kube::ApiResult<std::vector<ApplicationReport>> run(Visit root) {
    seen_.insert(root.lineage.front());
    pending_.push_back(std::move(root));
    for (; !pending_.empty(); pending_.pop_front()) {
      const Visit& visit = pending_.front();
      if (reports_.size() >= application_count_limit) {
        return fail("there are more Applications than the limit of {}; lower --max-depth", application_count_limit);
      }
      auto result = preview_application(context_, workspace_, visit.live, visit.proposed);
      // Past the time limit every child fails, and that must not pass for a warning.
      if (!result) TRY(workspace_.time_left());
      if (result) {
        reports_.push_back(std::move(result->report));
        if (depth_ > 0) TRY(queue_children(visit, result->children));
        if (depth_ > 0) TRY(follow_sets(visit, std::move(result->sets)));
      } else if (visit.lineage.size() > 1 && (result.error().status == 403 || is_unchanged(visit))) {
        warn(fmt::format("{} was not followed: {}", visit.lineage.back(), describe(result.error())));
        if (result.error().status == 403 && visit.is_edited) {
          warn(fmt::format("the change to {} {}", visit.lineage.back(), ignored_for_access));
        }
      } else {
        return tl::make_unexpected(result.error());
      }
    }
    return std::move(reports_);
  }

 private:
  Result<void> queue_children(const Visit& parent, const std::map<std::string, ChildApplication>& children) {
    for (const auto& [name, child] : children) {
      auto lineage = parent.lineage;
      lineage.push_back(name);
      if (std::ranges::count(lineage, name) > 1) {
        warn("not following a cycle: " + join(lineage, " -> "));
      } else if (parent.lineage.size() > depth_) {
        warn(fmt::format("{} was not followed: it is past the depth limit of {}", name, depth_));
      } else if (seen_.insert(name).second) {
        TRY(workspace_.time_left());
        TRY(queue(child, std::move(lineage)));
      }
    }
    return {};
  }

  Result<void> follow_sets(const Visit& parent, std::map<std::string, ChildApplication> sets) {
    std::erase_if(sets, [](const auto& each) {
      const ChildApplication& set = each.second;
      return set.live && set.proposed && value_at(*set.live, {"spec"}) == value_at(*set.proposed, {"spec"});
    });
    if (sets.empty()) return {};
    if (parent.lineage.size() > depth_) {
      warn(fmt::format("the ApplicationSets of {} were not followed: they are past the depth limit of {}",
                       parent.lineage.back(), depth_));
      return {};
    }
    // The renders so far may have left files in this workspace's checkouts, where a generator would find them.
    Workspace fresh = TRY(Workspace::open(context_.render));
    fresh.mask = workspace_.mask;
    const auto levels_left = static_cast<int>(depth_ - parent.lineage.size());
    for (auto& report : TRY(preview_rendered_sets(context_, fresh, sets, levels_left))) {
      if (seen_.insert(report.name).second) reports_.push_back(std::move(report));
    }
    return {};
  }

  Result<void> queue(const ChildApplication& child, std::vector<std::string> lineage) {
    // A caller's values can make a parent render any child, so access is judged against the real one.
    const Application app = summary_of(child.proposed ? *child.proposed : *child.live);
    Visit visit = {TRY(find_complete(context_, app.namespace_name, app.name)),
                   child.proposed ? *child.proposed : Json(), std::move(lineage)};
    visit.is_edited =
        !child.live || !child.proposed || value_at(*child.live, {"spec"}) != value_at(*child.proposed, {"spec"});
    if (visit.live.is_null() && child.live && !context_.cluster) visit.live = *child.live;
    // Access is asked first, or the silence would confirm a guess at a foreign Application's spec.
    const bool has_nothing_to_show =
        is_unchanged(visit) &&
        (visit.live.is_null() || (is_known_leaf(visit.live) && TRY(context_.may("get", summary_of(visit.live)))));
    if (!has_nothing_to_show) pending_.push_back(std::move(visit));
    return {};
  }

  void warn(std::string warning) { reports_.front().warnings.push_back(std::move(warning)); }

  const Context& context_;
  Workspace& workspace_;
  std::size_t depth_;
  std::deque<Visit> pending_;
  std::set<std::string> seen_;
  std::vector<ApplicationReport> reports_;
};

kube::ApiResult<Visit> first_visit(const Context& context, const Proposal& proposal) {
  const auto slash = proposal.live_name.find('/');
  const bool names_namespace = slash != std::string::npos;
  Json proposed = TRY(complete_application(
      proposal.application, names_namespace ? proposal.live_name.substr(0, slash) : context.argocd_namespace));
  Application current = summary_of(proposed);
  if (names_namespace) current.namespace_name = proposal.live_name.substr(0, slash);
  if (!proposal.live_name.empty()) current.name = proposal.live_name.substr(names_namespace ? slash + 1 : 0);
  Json live = TRY(find_complete(context, current.namespace_name, current.name));
  if (live.is_null() && !proposal.live_name.empty()) {
    if (context.render.shared) return permission_denied(current);
    return fail("--live-name: there is no Application {}/{}", current.namespace_name, current.name);
  }
  std::string name = qualified_name(live.is_null() ? proposed : live);
  return Visit{std::move(live), std::move(proposed), {std::move(name)}};
}

}  // namespace

kube::ApiResult<Json> preview(const Context& context, const Proposal& proposal) {
  if (proposal.depth < 0 || proposal.depth > deepest_depth) return fail("the depth limit is at most {}", deepest_depth);
  if (is_application_set(proposal.application)) return preview_application_set(context, proposal);
  Workspace workspace = TRY(Workspace::open(context.render));
  auto reports = TreeWalk(context, workspace, proposal.depth).run(TRY(first_visit(context, proposal)));
  if (!reports) return kube::fail_with(reports.error().status, workspace.mask.applied_to(describe(reports.error())));
  for (auto& report : *reports) mask_texts(workspace.mask, report);
  return report_json(*reports);
}

}  // namespace projectgate::diff
