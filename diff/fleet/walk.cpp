#include "diff/fleet/walk.h"

#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "base/text.h"
#include "diff/application_fields.h"
#include "diff/appset/application_set.h"

namespace projectgate::diff {
namespace {

// Beyond the two rounds that each level can take: one for an Application, and one for an ApplicationSet in it.
constexpr int spare_rounds = 50;
constexpr std::size_t visits_at_once = 16;

bool same_object(const SharedJson& left, const SharedJson& right) {
  return left == right || (left && right && *left == *right);
}

struct FleetNode {
  Member member;
  int depth = 0;
  std::string parent = {};  // the key of the node that has the last word on this one
  Member written = {};      // as that parent has it
  std::optional<MemberOutcome> outcome = {};
};

// A child that moves from one parent to another is not removed.
int weight_of_claim(const Member& written) {
  if (!written.proposed) return 1;
  return same_object(written.live, written.proposed) ? 2 : 3;
}

// Nothing says beforehand which Application is whose child. So each round visits what is new, and then asks all parents
// what their children are to be. A child for which that differs from its last visit is visited again.
class FleetWalk {
 public:
  FleetWalk(const FleetJob& job, const Workspace& workspace, const std::map<std::string, SharedJson>& live,
            const std::map<std::string, Member>& roots, int depth)
      : job_(job), workspace_(workspace), live_(live), roots_(roots), depth_(depth) {
    for (const auto& [key, object] : live) {
      for (const Json& owner : items_at(*object, {"metadata", "ownerReferences"})) {
        owned_[fmt::format("{} {}/{}", kind_in(owner), namespace_in(*object), text_at(owner, {"name"}))].push_back(
            object);
      }
    }
  }

  Result<FleetReport> run() {
    for (int round = 0; plan_round(); ++round) {
      if (round > 2 * depth_ + spare_rounds) return fail("Applications keep changing each other; look for a cycle");
      TRY(visit_new_nodes());
    }
    return gather();
  }

 private:
  SharedJson find_live(const std::string& key) const {
    const auto found = live_.find(key);
    return found == live_.end() ? nullptr : found->second;
  }

  // A parent can write any child, so access is judged against the real one. Where there is none, the child as it was
  // written before stands in. On the service, only a real ApplicationSet is trusted with that.
  Member resolve(const std::string& key, const std::string& parent, const Member& written) const {
    SharedJson live = find_live(key);
    const bool is_real_set = find_live(parent) && is_application_set(*find_live(parent));
    if (!live && (!job_.context.render.shared || is_real_set)) live = written.live;
    if (same_object(written.live, written.proposed)) return {live, live};
    return {live, written.proposed};
  }

  // Whether any node is left to visit.
  bool plan_round() {
    std::map<std::string, FleetNode> next;
    for (const auto& [key, member] : roots_) next[key] = {member};
    for (const auto& [parent, node] : nodes_) {
      const bool is_set = is_application_set(node.member.either());
      if (!is_set && depth_ == 0) continue;
      for (const auto& [key, written] : node.outcome->children) {
        const auto rival = next.find(key);
        if (rival != next.end() && !rival->second.parent.empty() &&
            weight_of_claim(rival->second.written) >= weight_of_claim(written)) {
          continue;
        }
        const Member member = resolve(key, parent, written);
        if (!member.live && !member.proposed) continue;
        const bool is_plain_root = roots_.contains(key) && !member.is_edited();
        next[key] = {is_plain_root ? roots_.at(key) : member, is_plain_root ? 0 : node.depth + (is_set ? 0 : 1), parent,
                     written};
      }
    }
    bool has_work = false;
    for (auto& [key, node] : next) {
      const auto old = nodes_.find(key);
      if (old != nodes_.end() && same_object(old->second.member.live, node.member.live) &&
          same_object(old->second.member.proposed, node.member.proposed)) {
        node.depth = old->second.depth;
        node.outcome = std::move(old->second.outcome);
      }
      has_work = has_work || !node.outcome;
    }
    // A node that is gone takes its children with it, in the next round.
    has_work = has_work || next.size() < nodes_.size();
    nodes_ = std::move(next);
    return has_work;
  }

  Result<void> visit_new_nodes() {
    struct Task {
      FleetNode* node;
      const SecretMask* inherited;
      Result<MemberOutcome> outcome = {};
    };
    std::vector<Task> tasks;
    for (auto& [key, node] : nodes_) {
      if (node.outcome) continue;
      const auto parent = nodes_.find(node.parent);
      const bool has_mask = parent != nodes_.end() && parent->second.outcome;
      tasks.push_back({&node, has_mask ? &parent->second.outcome->mask : &workspace_.mask});
    }
    for_each_in_parallel(tasks.size(), visits_at_once, [&](std::size_t index) {
      tasks[index].outcome = visit(*tasks[index].node, *tasks[index].inherited);
    });
    // Past the time limit every member fails, and that must not pass for their own fault.
    TRY(workspace_.time_left());
    for (Task& task : tasks) {
      task.node->outcome = TRY(std::move(task.outcome));
      if (!task.node->outcome->fatal.empty()) return fail("{}", task.node->outcome->fatal);
    }
    const auto is_counted = [](const auto& each) {
      return !each.second.outcome->is_hidden && each.second.outcome->report;
    };
    if (static_cast<std::size_t>(std::ranges::count_if(nodes_, is_counted)) > fleet_size_limit) {
      return fail("the change touches more Applications than the limit of {}", fleet_size_limit);
    }
    return {};
  }

  Result<MemberOutcome> visit(const FleetNode& node, const SecretMask& inherited) const {
    TRY(workspace_.time_left());
    const Json& object = node.member.either();
    Workspace workspace = workspace_.fork();
    workspace.mask = inherited;
    MemberOutcome outcome;
    if (node.depth > depth_) {
      outcome.is_hidden = outcome.is_denied = !TRY(caller_may(job_.context, "get", object));
      outcome.report = report_on(object);
      outcome.report->error = fmt::format("it is past the depth limit of {}; raise --max-depth", depth_);
    } else if (is_application_set(object)) {
      const auto owned = owned_.find(member_key(object));
      outcome = TRY(visit_application_set(job_, workspace, node.member,
                                          owned == owned_.end() ? std::vector<SharedJson>() : owned->second));
    } else {
      outcome = TRY(visit_application(job_, workspace, node.member));
    }
    outcome.mask = workspace.mask;
    return outcome;
  }

  // What to say of a change that was left out for lack of access. It is the same whether or not a hidden object has
  // that name, and rests only on what the caller may see of the parent's text.
  Result<std::optional<ApplicationReport>> report_denial(const FleetNode& node) const {
    const Member& written = node.parent.empty() ? node.member : node.written;
    if (same_object(written.live, written.proposed)) return std::nullopt;
    const auto parent = nodes_.find(node.parent);
    // A parent's diff shows its children anyway. Nothing shows what an ApplicationSet generates.
    if (parent != nodes_.end() && is_application_set(parent->second.member.either())) {
      for (const SharedJson& side : {written.live, written.proposed}) {
        if (side && !TRY(caller_may(job_.context, "get", *side))) return std::nullopt;
      }
    } else if (node.parent.empty() && node.outcome->is_hidden) {
      return std::nullopt;
    }
    ApplicationReport report = report_on(written.either());
    report.ignored = {"spec"};
    if (!written.live || !written.proposed) report.change = written.live ? "remove" : "add";
    return report;
  }

  // Whether a hidden ApplicationSet could make Applications that the caller may see.
  Result<bool> may_concern_caller(const Json& set) const {
    const std::string project = text_at(set, {"spec", "template", "spec", "project"});
    if (has_text(project, "{{")) return true;
    const Json any = {{"metadata", {{"namespace", namespace_in(set)}, {"name", "*"}}},
                      {"spec", {{"project", project}}}};
    return caller_may(job_.context, "get", any);
  }

  Result<FleetReport> gather() {
    FleetReport fleet;
    std::string hidden_error;
    for (auto& [key, node] : nodes_) {
      MemberOutcome& outcome = *node.outcome;
      std::optional<ApplicationReport> report;
      if (!outcome.is_hidden) report = std::move(outcome.report);
      if (outcome.is_denied) {
        auto denial = TRY(report_denial(node));
        if (!report) {
          report = std::move(denial);
        } else if (denial) {
          report->ignored = denial->ignored;
        }
      }
      const auto parent = nodes_.find(node.parent);
      // A visit asks nothing about an Application that does not read the repository.
      if (!outcome.is_hidden && parent != nodes_.end() && parent->second.outcome->is_hidden &&
          !parent->second.outcome->children_error.empty() &&
          TRY(caller_may(job_.context, "get", node.member.either()))) {
        if (!report) report = report_on(node.member.either());
        report->error = parent->second.outcome->children_error;
      }
      if (outcome.is_hidden && !outcome.children_error.empty() && TRY(may_concern_caller(node.member.either()))) {
        hidden_error = outcome.children_error;
      }
      if (!outcome.is_hidden && !(outcome.is_denied && !node.member.live)) {
        fleet.reads_repository = fleet.reads_repository || outcome.reads_repository;
        fleet.follows_base = fleet.follows_base || outcome.follows_base;
        if (outcome.is_skipped && !report) ++fleet.skipped;
      }
      if (!report) continue;
      mask_texts(outcome.mask, *report);
      fleet.applications.push_back(std::move(*report));
    }
    // What it would add is unknown, so the preview must not pass.
    if (!hidden_error.empty() && fleet.reads_repository) {
      fleet.applications.push_back({.name = "(any new one)", .access = "get", .error = hidden_error});
    }
    return fleet;
  }

  const FleetJob& job_;
  const Workspace& workspace_;
  const std::map<std::string, SharedJson>& live_;
  const std::map<std::string, Member>& roots_;
  int depth_;
  std::map<std::string, std::vector<SharedJson>> owned_;  // by the owner's key
  std::map<std::string, FleetNode> nodes_;
};

}  // namespace

Result<FleetReport> walk_fleet(const FleetJob& job, const Workspace& workspace,
                               const std::map<std::string, SharedJson>& live,
                               const std::map<std::string, Member>& roots, int depth) {
  return FleetWalk(job, workspace, live, roots, depth).run();
}

}  // namespace projectgate::diff
