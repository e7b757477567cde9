#pragma once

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

// One jq program of many rules. Programs are numbered in the order they were compiled, and a worker whose generation
// is at least a program's id has that program.
struct RuleBundle {
  std::uint32_t id;
  std::string text;
};

struct CompiledRule {
  std::string error;
  std::shared_ptr<const RuleBundle> bundle = {};
  std::uint32_t number = 0;
  RuleVariables variables = {};
  JqReach reach = {};
  bool interrupted = false;
};

// Keeps one worker, the template, that holds every compiled rule and runs none. The workers that do run rules are
// forks of it, so they start at once and share its memory. A compile happens in a fork too, which then becomes the
// template: requests never wait for it, and one that crashes loses nothing.
class RuleCompiler {
 public:
  std::vector<Rule> compile(std::span<const RuleSource> sources);
  // Waits at most `patience` while another thread restores a template that was killed.
  Result<WorkerPool::Member> fork_template(std::chrono::milliseconds patience);

 private:
  struct PendingRule {
    JqText text;
    std::shared_ptr<CompiledRule> rule;
    std::weak_ptr<const CompiledRule>* cached;
  };

  void compile_bundle(std::span<PendingRule> rules);
  Result<std::string> install(const std::shared_ptr<RuleBundle>& bundle);
  Result<void> restore_template();

  std::mutex compile_mutex_;
  // By defs, then by rule.
  std::map<std::string, std::unordered_map<std::string, std::weak_ptr<const CompiledRule>>, std::less<>> cache_;

  std::timed_mutex template_mutex_;
  std::optional<Worker> template_;
  std::uint32_t generation_ = 0;
  std::map<std::uint32_t, std::weak_ptr<const RuleBundle>> bundles_;
};

}  // namespace projectgate
