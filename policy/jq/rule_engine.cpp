#include "policy/jq/rule_engine.h"

#include <algorithm>

#include "policy/jq/rule_compiler.h"
#include "policy/jq/worker.h"

namespace projectgate {
namespace {

// What a batch asks of a worker.
struct BatchNeeds {
  std::size_t rules = 0;
  WorkerPool::Programs bundles;
  RuleVariables variables;
  std::vector<const FieldSelection*> object;
  std::vector<const FieldSelection*> old_object;
  std::map<RuleVariable, std::vector<const FieldSelection*>> context;
  const CompiledRule* broken = nullptr;
  std::size_t sharing_pod = 0;
  const RuleBundle* bundle_with_pod = nullptr;

  bool reads(RuleVariable variable) const { return variables[index_of(variable)]; }
};

BatchNeeds needs_of(const RuleBatch& batch) {
  BatchNeeds needs;
  for (const RuleChain& chain : batch.chains) {
    for (const CompiledRule* rule : chain.rules) {
      ++needs.rules;
      needs.variables |= rule->variables;
      needs.object.push_back(&rule->reach.object);
      if (rule->variables[index_of(RuleVariable::old_object)]) {
        needs.old_object.push_back(&rule->reach.old_object);
      }
      for (const auto& [variable, selection] : rule->reach.context) {
        if (rule->variables[index_of(variable)]) needs.context[variable].push_back(&selection);
      }
      if (rule->shares_pod) {
        ++needs.sharing_pod;
        needs.bundle_with_pod = rule->bundle.get();
      }
      if (!rule->bundle) {
        needs.broken = rule;
      } else if (const auto at = std::ranges::lower_bound(needs.bundles, rule->bundle->id);
                 at == needs.bundles.end() || *at != rule->bundle->id) {
        needs.bundles.insert(at, rule->bundle->id);
      }
    }
  }
  return needs;
}

void pack_context(const RuleContext* context, const BatchNeeds& needs, PackedWriter& out) {
  out.put_count(needs.context.size());
  for (const auto& [variable, selections] : needs.context) {
    out.put(variable);
    (context != nullptr && context->contains(variable) ? context->at(variable) : JsonView()).pack(out, selections);
  }
}

void pack_chains(const RuleBatch& batch, const BatchNeeds& needs, PackedWriter& out) {
  out.put_count(batch.chains.size());
  const RuleChain* previous = nullptr;
  for (const RuleChain& chain : batch.chains) {
    const bool new_variables = previous == nullptr || chain.project != previous->project ||
                               chain.app != previous->app || chain.context != previous->context ||
                               !chain.params.is_same_as(previous->params);
    out.put<std::uint8_t>(new_variables ? 1 : 0);
    if (new_variables) {
      out.put_text(chain.project);
      out.put_text(chain.app);
      if (needs.reads(RuleVariable::params) && !chain.params.is_null()) {
        chain.params.pack(out);
      } else {
        out.put(PackedTag::object);
        out.put_count(0);
      }
      pack_context(chain.context, needs, out);
    }
    out.put<std::uint8_t>(chain.stop_early ? 1 : 0);
    out.put(chain.skip_if_holds);
    out.put_count(chain.rules.size());
    for (const CompiledRule* rule : chain.rules) {
      out.put(RuleAddress{rule->bundle->id, rule->number});
      out.put<std::uint8_t>(rule->shares_pod ? 1 : 0);
    }
    previous = &chain;
  }
}

PackedWriter run_message(const Request& request, const RuleBatch& batch, const BatchNeeds& needs) {
  PackedWriter out;
  out.put(JqMessage::run);
  out.put(ReplyOptions{batch.want_values, request.key().is_secret()});
  request.subject().pack(out, needs.object);
  (needs.reads(RuleVariable::old_object) ? request.old_object : JsonView()).pack(out, needs.old_object);
  out.put_text(name_of(request.operation));
  out.put_text(request.actor.user);
  out.put_count(needs.reads(RuleVariable::groups) ? request.actor.groups.size() : 0);
  if (needs.reads(RuleVariable::groups)) {
    for (const std::string& group : request.actor.groups) out.put_text(group);
  }
  out.put_text(request.namespace_name);
  // For fewer rules, keeping the values costs more than working them out again.
  const bool shares_pod = needs.sharing_pod >= 3;
  out.put<std::uint8_t>(shares_pod ? 1 : 0);
  if (shares_pod) out.put(RuleAddress{needs.bundle_with_pod->id, needs.bundle_with_pod->rules});
  pack_chains(batch, needs, out);
  return out;
}

std::string cause_of(Ending ending, const JqBudget& budget) {
  switch (ending) {
    case Ending::out_of_time:
      return fmt::format("it exceeded the request's budget of {} ms of jq", budget.time.count());
    case Ending::out_of_memory:
      return fmt::format("it exceeded the request's budget of {} MiB of jq", limits::jq_memory / limits::mib);
    case Ending::lost:
      return "its worker was killed; try again";
    default:
      return "libjq crashed on it";
  }
}

}  // namespace

struct RuleEngine::State {
  explicit State(std::size_t workers)
      : pool(workers, [this](const auto& needed) { return compiler.fork_template(needed, limits::queue_time); }) {}

  RuleCompiler compiler;
  WorkerPool pool;
};

const std::string& compile_error(const Rule& rule) {
  return rule->error;
}

bool compile_was_interrupted(const Rule& rule) {
  return rule->interrupted;
}

bool reads(const Rule& rule, RuleVariable variable) {
  return rule && rule->variables[index_of(variable)];
}

bool reads_any_variable(const Rule& rule) {
  return rule && rule->variables.any();
}

bool reads_context(const Rule& rule) {
  return rule && (rule->variables >> index_of(context_variables.front())).any();
}

bool reads_cluster_objects(const Rule& rule) {
  return reads(rule, RuleVariable::lookups) || reads(rule, RuleVariable::namespace_object);
}

// Each Application lays its own plan over a lookup.
bool reads_app(const Rule& rule) {
  return reads(rule, RuleVariable::app) || reads(rule, RuleVariable::application) || reads(rule, RuleVariable::lookups);
}

const FieldSelection& fields_read(const Rule& rule) {
  return rule->reach.object;
}

const FieldSelection& fields_read(const Rule& rule, RuleVariable variable) {
  return variable == RuleVariable::old_object ? rule->reach.old_object : rule->reach.context.at(variable);
}

RuleEngine::RuleEngine(std::size_t workers) : state_(std::make_unique<State>(workers)) {}

RuleEngine::~RuleEngine() = default;

std::vector<Rule> RuleEngine::compile(std::span<const RuleSource> sources) {
  std::vector<Rule> rules = state_->compiler.compile(sources);
  std::uint32_t newest = 0;
  for (const Rule& rule : rules) {
    if (rule->bundle) newest = std::max(newest, rule->bundle->id);
  }
  if (newest != 0) state_->pool.prepare({newest});
  return rules;
}

std::vector<RuleResult> RuleEngine::run(const Request& request, const RuleBatch& batch) {
  const BatchNeeds needs = needs_of(batch);
  const auto all_errors = [&](const std::string& cause) {
    return std::vector<RuleResult>(needs.rules, {RuleResult::Kind::error, cause});
  };
  if (needs.rules == 0) return {};
  if (needs.broken != nullptr) return all_errors(needs.broken->error);
  if (batch.budget.time.count() == 0)
    return all_errors("it was not run, because the write had taken too long; try again");

  const Result<Reply> reply =
      state_->pool.call(batch.budget.tenant, needs.bundles, run_message(request, batch, needs).bytes(),
                        {batch.budget.time, limits::jq_memory});
  if (!reply) return all_errors(reply.error().message);

  std::vector<RuleResult> results;
  results.reserve(needs.rules);
  for (PackedReader in(reply->bytes); !in.at_end() && results.size() < needs.rules;) {
    RuleResult result{in.take<RuleResult::Kind>(), std::string(in.take_text())};
    if (in.intact()) results.push_back(std::move(result));
  }
  if (results.size() < needs.rules) {
    results.push_back({RuleResult::Kind::error, cause_of(reply->ending, batch.budget)});
    results.resize(needs.rules, {RuleResult::Kind::error, "it was not run, because an earlier rule ended the worker"});
  }
  return results;
}

std::uint64_t RuleEngine::worker_restarts() const {
  return state_->pool.deaths();
}

}  // namespace projectgate
