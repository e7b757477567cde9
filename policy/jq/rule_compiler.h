#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/process/worker_pool.h"
#include "policy/jq/reach.h"
#include "policy/jq/rule_engine.h"
#include "policy/jq/source.h"

namespace projectgate {

// One jq program of many rules. Programs are numbered in the order they were compiled.
struct RuleBundle {
  std::uint32_t id = 0;
  std::string text;
  std::uint32_t rules = 0;  // how many
};

struct CompiledRule {
  std::string error;  // why it has no bundle
  std::shared_ptr<const RuleBundle> bundle = {};
  std::uint32_t number = 0;  // within the bundle
  RuleVariables variables = {};
  JqReach reach = {};
  bool shares_pod = false;   // it can use what shared_pod.jq keeps
  bool interrupted = false;  // the error is the machine's, so the next compile tries again
};

// Keeps one worker, the template, that holds every compiled rule and runs none. The workers that do run rules are
// forks of it, so they start at once and share its memory. A compile happens in a fork too, which then becomes the
// template: requests never wait for it, and one that crashes loses nothing. A template that is killed is replaced by an
// empty one, which loads each bundle when a request first needs it. Any thread may call it.
class RuleCompiler {
 public:
  std::vector<Rule> compile(std::span<const RuleSource> sources);
  // A worker with at least the bundles `needed`. Gives up after `timeout` of waiting for the template and loading it.
  Result<WorkerPool::Member> fork_template(const WorkerPool::Programs& needed, std::chrono::milliseconds timeout);

 private:
  struct PendingRule {
    JqText text;
    std::shared_ptr<CompiledRule> rule;
  };
  struct Compilation {
    enum class Outcome : std::uint8_t { installed, refused, interrupted };
    Outcome outcome;
    std::string error = {};
  };

  void sweep_cache();
  void compile_bundle(std::span<PendingRule> rules);
  Compilation install(const std::shared_ptr<RuleBundle>& bundle);
  Result<void> load_template(const WorkerPool::Programs& needed, std::chrono::system_clock::time_point deadline);

  std::mutex compile_mutex_;
  std::map<std::string, std::unordered_map<std::string, std::weak_ptr<const CompiledRule>>> cache_;  // by defs, by rule
  std::size_t kept_by_last_sweep_ = 0;
  std::size_t additions_ = 0;  // since then
  // Admission compiles a policy and lets go of it, just before the watch delivers the same rules.
  std::deque<Rule> recent_;
  std::uint32_t last_bundle_id_ = 0;

  std::timed_mutex template_mutex_;  // guards all below
  std::optional<WorkerPool::Member> template_;
  std::map<std::uint32_t, std::weak_ptr<const RuleBundle>> bundles_;
};

}  // namespace projectgate
