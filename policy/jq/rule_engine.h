#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json_view.h"
#include "base/limits.h"
#include "policy/jq/variables.h"
#include "policy/request.h"

namespace projectgate {

// A compiled jq expression. It stays compiled for as long as anything holds it.
struct CompiledRule;
using Rule = std::shared_ptr<const CompiledRule>;

// Why the rule cannot run, or "".
const std::string& compile_error(const Rule& rule);
// Whether that error is the machine's, such as a lack of memory, so that another compile may succeed.
bool compile_was_interrupted(const Rule& rule);
// Whether its result can depend on the variable. These are all false for a null rule.
bool reads(const Rule& rule, RuleVariable variable);
bool reads_any_variable(const Rule& rule);
bool reads_context(const Rule& rule);
// On the cluster's objects: $lookups or $namespaceObject.
bool reads_cluster_objects(const Rule& rule);
// On which of a project's Applications makes the write.
bool reads_app(const Rule& rule);

// What it reads of the object; of $oldObject, or of a context variable that it reads.
const FieldSelection& fields_read(const Rule& rule);
const FieldSelection& fields_read(const Rule& rule, RuleVariable variable);

struct RuleSource {
  std::string_view jq;
  std::string_view defs = {};
};

// Rules that run in order, with the same variables.
struct RuleChain {
  std::vector<const CompiledRule*> rules;
  std::string_view project = {};
  std::string_view app = {};
  JsonView params = {};
  const RuleContext* context = nullptr;  // what it lacks is null
  bool stop_early = false;               // at the first rule that is not true
  std::uint32_t skip_if_holds = 0;       // how many later chains need not run once every rule here was true
};

struct RuleResult {
  enum class Kind : std::uint8_t { not_run, yes, no, error, values };
  Kind kind = Kind::not_run;
  // For `error`, its cause; jq's own words are left out for a Secret, since they quote values.
  // For `values`, a JSON array of every output.
  std::string text = {};
};

// What one call of a worker may spend, and on whose account.
struct JqBudget {
  std::chrono::milliseconds time = limits::jq_time;  // of CPU
  std::string_view tenant = {};                      // the project whose share of the workers is used
};

struct RuleBatch {
  std::vector<RuleChain> chains;
  bool want_values = false;  // instead of exactly one boolean
  JqBudget budget = {};
};

// Compiles and runs jq in worker processes. Safe to use from many threads.
class RuleEngine {
 public:
  static constexpr std::size_t default_workers = 8;

  explicit RuleEngine(std::size_t workers = default_workers);
  ~RuleEngine();

  // One Rule per source, in order. A source that is already compiled costs a look-up.
  std::vector<Rule> compile(std::span<const RuleSource> sources);

  // One result per rule, chain after chain. If the budget runs out, the rule at fault and all that were still to run
  // are errors.
  std::vector<RuleResult> run(const Request& request, const RuleBatch& batch);

  // How many workers have ended other than at our wish.
  std::uint64_t worker_restarts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace projectgate
