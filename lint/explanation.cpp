#include "lint/explanation.h"

#include <algorithm>

#include "base/text.h"
#include "lint/infer/paths_read.h"
#include "policy/evaluation/scale.h"
#include "policy/model/glob.h"

namespace projectgate::lint {
namespace {

constexpr std::size_t longest_explained_value = 200;

bool is_public_in_secret(std::string_view path) {
  if (path.find_first_of(" |,(") != std::string_view::npos) return false;
  return path == ".type" || path == ".kind" || path == ".metadata.name" || path == ".metadata.namespace" ||
         path.starts_with(".metadata.labels") || (path.starts_with('$') && !path.starts_with("$oldObject"));
}

std::string describe_values(const RuleResult& result) {
  if (result.kind != RuleResult::Kind::values) return "(error: " + result.text + ")";
  const std::string values = result.text.substr(1, result.text.size() - 2);
  return values.empty() ? "(nothing)" : shortened(values, longest_explained_value);
}

// A lookup's objects hold only the fields that rules read, so they are told by their number and their names.
std::string describe_lookup(const JsonView& objects) {
  std::vector<std::string> names;
  std::size_t count = 0;
  for (const JsonView& object : objects.items()) {
    ++count;
    const ObjectKey key = key_of(object);
    if (key.name.empty()) continue;
    names.push_back(fmt::format("{}{}{}", key.namespace_name, key.namespace_name.empty() ? "" : "/", key.name));
  }
  if (count == 0) return "[]";
  return fmt::format("({} object{}{}{})", count, count == 1 ? "" : "s", names.empty() ? "" : ": ",
                     shortened(join(names, ", "), longest_explained_value));
}

// The part of the context that `path` starts at, if it starts there: a variable, or one lookup.
struct ContextPart {
  JsonView value;
  bool is_whole_lookup;
};

std::optional<ContextPart> context_part(std::string_view path, const RuleContext* context) {
  const auto steps = split(path.substr(0, path.find_first_of("[ ")), '.');
  for (const RuleVariable variable : context_variables) {
    if (steps[0] != fmt::format("${}", rule_variable_names[index_of(variable)])) continue;
    const JsonView value = context != nullptr && context->contains(variable) ? context->at(variable) : JsonView();
    if (variable != RuleVariable::lookups || steps.size() == 1) return ContextPart{value, false};
    return ContextPart{value[steps[1]], path.ends_with(steps[1]) && steps.size() == 2 && !has_text(path, '[')};
  }
  return std::nullopt;
}

// The writes that the entry of `trace` may have been run on. One that selects both a Scale and its workload runs twice.
std::vector<Request> writes_judged_in(const EntryTrace& trace, const Request& request) {
  if (trace.operation != request.operation && request.operation == Operation::remove) {
    return {write_of_old_object(request, trace.operation)};
  }
  std::optional<Request> workload = write_of_scaled_workload(request);
  if (!workload || !selects(*trace.entry, *workload)) return {request};
  if (!selects(*trace.entry, request)) return {std::move(*workload)};
  return {request, std::move(*workload)};
}

// What each of the chain's rules gives.
std::vector<std::string> values_of(const RuleChain& chain, const std::vector<Request>& writes, RuleEngine& engine) {
  std::vector<std::string> values;
  for (const Request& write : writes) {
    const std::vector<RuleResult> results = engine.run(write, {.chains = {chain}, .want_values = true});
    for (std::size_t i = 0; i < results.size(); ++i) {
      std::string value = describe_values(results[i]);
      if (write.is_partial && (value == "null" || value == "(nothing)")) {
        value = fmt::format("(unknown: the {} is not at hand)", write.kind);
      }
      if (i == values.size()) {
        values.push_back(std::move(value));
      } else if (values[i] != value) {
        values[i] += fmt::format(" in the {}, {} in the {}", writes.front().kind, value, write.kind);
      }
    }
  }
  return values;
}

bool has_pod_template(const JsonView& object) {
  return object["spec"]["template"]["spec"]["containers"].is_array();
}

std::string near_miss_of_workloads(const Entry& entry, const Request& request) {
  if (selects_kind(entry, request.group, request.kind)) return "its name or namespace differs";
  if (!has_pod_template(request.subject())) return "";
  return fmt::format("{} is no known workload; add it to the policy's `workloads`",
                     qualified_kind(request.group, request.kind));
}

}  // namespace

std::vector<std::string> values_read(const Validation& validation, const EntryTrace& trace, const Request& request,
                                     RuleEngine& engine) {
  const std::string_view defs = trace.entry->defs ? std::string_view(*trace.entry->defs) : "";
  std::vector<std::string> paths = paths_read(validation.jq, defs);
  // What was not to be had is left null, and the rule's error says why.
  const auto step = std::ranges::find(trace.steps, &validation, &EntryTrace::Step::validation);
  if (step != trace.steps.end() && step->result.kind == RuleResult::Kind::error) {
    std::erase_if(paths, [&](const std::string& path) {
      const std::optional<ContextPart> part = context_part(path, trace.context.get());
      return part && part->value.is_null();
    });
  }
  std::vector<RuleSource> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back({path, defs});
  const std::vector<Rule> rules = engine.compile(sources);

  RuleChain chain{.project = trace.candidate->project, .app = trace.candidate->app, .context = trace.context.get()};
  for (const Rule& rule : rules) chain.rules.push_back(rule.get());
  if (trace.policy != nullptr) chain.params = trace.policy->params;
  std::vector<std::string> values = values_of(chain, writes_judged_in(trace, request), engine);

  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::optional<ContextPart> part = context_part(paths[i], trace.context.get());
    if (part && part->is_whole_lookup) values[i] = describe_lookup(part->value);
    if (request.key().is_secret() && !is_public_in_secret(paths[i])) values[i] = "(hidden in a Secret)";
    paths[i] += " = " + values[i];
  }
  return paths;
}

std::string near_miss(const Entry& entry, const Request& request) {
  if (selects(entry, request)) return "";
  // A rule set that passes over a workload matters as much as an entry that does.
  if (!entry.workloads.empty()) return near_miss_of_workloads(entry, request);
  if (!entry.rule_set.empty() || lower_case(entry.kind) != lower_case(request.kind)) return "";
  if (entry.kind != request.kind) return "its kind is " + json_quoted(entry.kind);
  if (name_glob_matches(entry.group, request.group)) return "its name or namespace differs";
  return fmt::format("its group is {}, not {}", json_quoted(entry.group), json_quoted(request.group));
}

}  // namespace projectgate::lint
