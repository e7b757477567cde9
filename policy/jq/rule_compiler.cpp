#include "policy/jq/rule_compiler.h"

#include <algorithm>

#include "base/process/worker_frame.h"
#include "policy/jq/worker.h"

namespace projectgate {
namespace {

// libjq's compile time grows faster than a program's size, and far larger programs fail.
constexpr std::size_t rules_per_bundle = 100;
constexpr std::size_t bytes_per_bundle = 24 * limits::kib;
constexpr std::size_t recent_rules = 64;
constexpr int compile_attempts = 4;
constexpr Budget compile_budget{limits::jq_compile_time, limits::jq_memory};
constexpr std::string_view still_loading = "cannot start a worker: the rules are being loaded again; try again";

PackedWriter compile_message(const RuleBundle& bundle, std::span<const std::uint32_t> forgotten) {
  PackedWriter out;
  out.put(JqMessage::compile);
  out.put_count(forgotten.size());
  for (const std::uint32_t id : forgotten) out.put(id);
  out.put(bundle.id);
  out.put_text(bundle.text);
  return out;
}

}  // namespace

std::vector<Rule> RuleCompiler::compile(std::span<const RuleSource> sources) {
  const std::lock_guard lock(compile_mutex_);
  if (additions_ > kept_by_last_sweep_ / 4) sweep_cache();

  std::vector<Rule> rules;
  std::vector<PendingRule> pending;
  std::map<std::string_view, Result<JqDefinitions>> definitions;
  for (const RuleSource& source : sources) {
    std::weak_ptr<const CompiledRule>& cached = cache_[std::string(source.defs)][std::string(source.jq)];
    if (Rule known = cached.lock(); known && !known->interrupted) {
      rules.push_back(std::move(known));
      continue;
    }
    const auto rule = std::make_shared<CompiledRule>();
    rules.push_back(rule);
    cached = rule;
    ++additions_;
    if (!definitions.contains(source.defs)) definitions.emplace(source.defs, JqDefinitions::parse(source.defs));
    const Result<JqDefinitions>& defs = definitions.at(source.defs);
    Result<JqText> text = defs ? prepare_rule(source.jq, *defs) : fail("spec.defs: {}", defs.error().message);
    if (text) {
      pending.push_back({.text = std::move(*text), .rule = rule});
    } else {
      rule->error = text.error().message;
    }
  }

  for (std::span<PendingRule> rest = pending; !rest.empty();) {
    std::size_t count = 1;
    for (std::size_t bytes = rest[0].text.text.size(); count < std::min(rest.size(), rules_per_bundle); ++count) {
      bytes += rest[count].text.text.size();
      if (bytes > bytes_per_bundle) break;
    }
    compile_bundle(rest.first(count));
    rest = rest.subspan(count);
  }
  for (const PendingRule& each : pending) {
    if (each.rule->bundle) recent_.push_back(each.rule);
    if (recent_.size() > recent_rules) recent_.pop_front();
  }
  return rules;
}

// Forgets the rules that nothing holds. It visits all, so it waits until enough have been added to share that cost.
void RuleCompiler::sweep_cache() {
  additions_ = 0;
  kept_by_last_sweep_ = 0;
  for (auto& [defs, rules] : cache_) {
    std::erase_if(rules, [](const auto& cached) { return cached.second.expired(); });
    kept_by_last_sweep_ += rules.size();
  }
  std::erase_if(cache_, [](const auto& cached) { return cached.second.empty(); });
}

// A bundle that libjq refuses is halved until the rules at fault stand alone.
void RuleCompiler::compile_bundle(std::span<PendingRule> rules) {
  using enum Compilation::Outcome;
  std::vector<const JqText*> texts;
  for (const PendingRule& pending : rules) texts.push_back(&pending.text);
  const auto bundle = std::make_shared<RuleBundle>(
      RuleBundle{.text = bundle_rules(texts), .rules = static_cast<std::uint32_t>(rules.size())});
  Compilation result = install(bundle);
  for (int attempt = 1; attempt < compile_attempts && result.outcome == interrupted; ++attempt)
    result = install(bundle);

  if (result.outcome == refused && rules.size() > 1) {
    compile_bundle(rules.first(rules.size() / 2));
    compile_bundle(rules.subspan(rules.size() / 2));
    return;
  }
  for (std::uint32_t number = 0; const auto& [text, rule] : rules) {
    if (result.outcome != installed) {
      *rule = {.error = result.error, .interrupted = result.outcome == interrupted};
    } else if (text.is_ambiguous) {
      // Only now, so that a syntax error gets libjq's own words.
      *rule = {.error = "it is nested too deeply to be sure how libjq groups it; move parts of it into `defs`"};
    } else {
      *rule = {.bundle = bundle, .number = number, .variables = text.variables, .reach = reach_of(text.text)};
      rule->shares_pod = names_pod_helper(text) && !rule->reach.may_take_paths;
      // A rule may have a variable of its own by one of these names.
      for (const RuleVariable variable : context_variables) {
        if (!rule->reach.context.contains(variable)) rule->variables.reset(index_of(variable));
      }
    }
    ++number;
  }
}

// Compiles the bundle in a fork of the template. If that works, the fork becomes the template.
RuleCompiler::Compilation RuleCompiler::install(const std::shared_ptr<RuleBundle>& bundle) {
  using enum Compilation::Outcome;
  Result<WorkerPool::Member> draft = fork_template({}, std::chrono::minutes(1));
  if (!draft) return {interrupted, draft.error().message};
  bundle->id = ++last_bundle_id_;
  std::vector<std::uint32_t> unused;
  {
    const std::lock_guard lock(template_mutex_);
    for (const auto& [id, held] : bundles_) {
      if (held.expired()) unused.push_back(id);
    }
  }

  Reply reply = draft->worker.call(compile_message(*bundle, unused).bytes(), compile_budget);
  if (reply.ending == Ending::lost) return {interrupted, "the worker that was compiling it was killed"};
  if (reply.ending != Ending::finished)
    return {refused, "libjq crashed or ran out of time or memory on it; simplify it"};
  if (!reply.bytes.empty()) return {refused, std::move(reply.bytes)};

  std::erase_if(draft->programs, [&](std::uint32_t id) { return std::ranges::binary_search(unused, id); });
  draft->programs.push_back(bundle->id);
  std::optional<WorkerPool::Member> retired;  // ends after the lock is released
  const std::lock_guard lock(template_mutex_);
  retired = std::exchange(template_, std::move(*draft));
  for (const std::uint32_t id : unused) bundles_.erase(id);
  bundles_.emplace(bundle->id, bundle);
  return {installed};
}

// What is loaded by the deadline stays loaded. The caller holds template_mutex_.
Result<void> RuleCompiler::load_template(const WorkerPool::Programs& needed,
                                         std::chrono::system_clock::time_point deadline) {
  if (!template_ || !template_->worker.is_alive()) template_ = WorkerPool::Member{TRY(Worker::start(jq_worker_role()))};
  for (const std::uint32_t id : needed) {
    const auto place = std::ranges::lower_bound(template_->programs, id);
    if (place != template_->programs.end() && *place == id) continue;
    if (std::chrono::system_clock::now() > deadline) return fail("{}", still_loading);
    // The request holds the rules that it needs, and they their bundles.
    const Reply reply = template_->worker.call(compile_message(*bundles_.at(id).lock(), {}).bytes(), compile_budget);
    if (reply.ending != Ending::finished) return fail("cannot start a worker: it died while loading the rules");
    template_->programs.insert(place, id);
  }
  return {};
}

Result<WorkerPool::Member> RuleCompiler::fork_template(const WorkerPool::Programs& needed,
                                                       std::chrono::milliseconds timeout) {
  // The system clock, because TSan does not know the call that waits on the steady one.
  const auto deadline = std::chrono::system_clock::now() + timeout * instrumentation_slowdown;
  const std::unique_lock lock(template_mutex_, deadline);
  if (!lock) return fail("{}", still_loading);
  // The template may be killed at any moment, so a death earns a second try.
  Result<void> loaded;
  for (int attempt = 0; attempt < 2; ++attempt) {
    loaded = load_template(needed, deadline);
    if (!loaded) continue;
    Result<Worker> copy = template_->worker.fork();
    if (copy) return WorkerPool::Member{std::move(*copy), template_->programs};
    if (template_->worker.is_alive()) return tl::unexpected(copy.error());
  }
  TRY(loaded);
  return fail("cannot start a worker: they keep being killed");
}

}  // namespace projectgate
