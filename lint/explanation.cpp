#include "lint/explanation.h"

#include "base/text.h"
#include "lint/infer/paths_read.h"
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

}  // namespace

std::vector<std::string> values_read(const Validation& validation, const EntryTrace& trace, const Request& request,
                                     RuleEngine& engine) {
  const std::string_view defs = trace.entry->defs ? std::string_view(*trace.entry->defs) : "";
  std::vector<std::string> paths = paths_read(validation.jq, defs);
  std::vector<RuleSource> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back({path, defs});
  const std::vector<Rule> rules = engine.compile(sources);

  RuleChain chain{.project = trace.candidate->project, .app = trace.candidate->app, .context = trace.context.get()};
  for (const Rule& rule : rules) chain.rules.push_back(rule.get());
  if (trace.policy != nullptr) chain.params = trace.policy->params;
  const Request judged = trace.operation == request.operation ? request : write_of_old_object(request, trace.operation);
  const std::vector<RuleResult> results = engine.run(judged, {.chains = {chain}, .want_values = true});

  for (std::size_t i = 0; i < paths.size(); ++i) {
    const bool hidden = request.key().is_secret() && !is_public_in_secret(paths[i]);
    paths[i] += " = " + (hidden ? "(hidden in a Secret)" : describe_values(results[i]));
  }
  return paths;
}

std::string near_miss(const Entry& entry, const Request& request) {
  if (!entry.rule_set.empty() || lower_case(entry.kind) != lower_case(request.kind) || selects(entry, request))
    return "";
  if (entry.kind != request.kind) return "its kind is " + json_quoted(entry.kind);
  if (name_glob_matches(entry.group, request.group)) return "its name or namespace differs";
  return fmt::format("its group is {}, not {}", json_quoted(entry.group), json_quoted(request.group));
}

}  // namespace projectgate::lint
