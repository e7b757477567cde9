#include "base/text.h"
#include "cli/command.h"
#include "cli/flags/request_flags.h"
#include "cli/output/terminal.h"
#include "lint/infer/paths_read.h"
#include "policy/decide.h"
#include "policy/model/glob.h"

namespace projectgate::cli {
namespace {

constexpr std::size_t longest_explained_value = 200;

struct ExplainFlags {
  RequestFlags request;
  std::vector<std::string> paths;
  bool attribute = false;
};

void print_explained(std::size_t depth, std::string_view line) {
  print(std::string(2 * depth, ' ') + printable(line) + "\n");
}

std::string describe_candidate(const Candidate& candidate) {
  return fmt::format("project {}{}{}", candidate.project, candidate.app.empty() ? "" : ", Application " + candidate.app,
                     candidate.evidence.empty() ? "" : " (evidence: " + candidate.evidence + ")");
}

void explain_attribution(const Attribution& attribution) {
  if (attribution.kind == Attribution::Kind::exempt) print_explained(1, "not gated: " + attribution.reason);
  if (attribution.kind == Attribution::Kind::unattributed) print_explained(1, "unattributed: " + attribution.reason);
  for (const Candidate& candidate : attribution.candidates) {
    print_explained(1, "attributed to " + describe_candidate(candidate));
  }
  if (attribution.taken_from) print_explained(1, "now managed by " + describe_candidate(*attribution.taken_from));
  if (attribution.adopts) print_explained(1, "now managed by no Application");
}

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

// One write and whose it is: what a rule needs in order to be run again.
struct ExplainedWrite {
  const Request& request;
  const Attribution& attribution;
  RuleEngine& engine;
};

void explain_values(const Validation& validation, const EntryTrace& trace, const ExplainedWrite& write) {
  const std::string_view defs = trace.entry->defs ? std::string_view(*trace.entry->defs) : "";
  const std::vector<std::string> paths = lint::paths_read(validation.jq, defs);
  if (paths.empty()) return;
  std::vector<RuleSource> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back({path, defs});
  const std::vector<Rule> rules = write.engine.compile(sources);

  RuleChain chain{.rules = {}, .project = *trace.project};
  for (const Rule& rule : rules) chain.rules.push_back(rule.get());
  if (trace.policy != nullptr) chain.params = trace.policy->params;
  for (const Candidate& candidate : write.attribution.candidates) {
    if (candidate.project == *trace.project && chain.app.empty()) chain.app = candidate.app;
  }
  Request request = write.request;
  if (trace.operation != request.operation) {
    request.operation = trace.operation;
    request.object = request.old_object;
  }
  const std::vector<RuleResult> results = write.engine.run(request, {.chains = {chain}, .want_values = true});
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const bool hidden = request.is_secret() && !is_public_in_secret(paths[i]);
    print_explained(3, fmt::format("{} = {}", paths[i], hidden ? "(hidden in a Secret)" : describe_values(results[i])));
  }
}

std::string on_one_line(std::string_view jq) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(trim(jq), '\n')) lines.emplace_back(trim(line));
  return join(lines, " ");
}

void explain_step(const EntryTrace::Step& step, const EntryTrace& trace, const ExplainedWrite& write) {
  const Validation& validation = *step.validation;
  const std::string rule = (validation.name.empty() ? "" : validation.name + ": ") + on_one_line(validation.jq);
  if (step.exception != nullptr) {
    print_explained(2, "excepted  " + rule);
    print_explained(3, fmt::format("by {} {}", describe(step.exception->where), step.exception->reason));
  } else if (step.result.kind == RuleResult::Kind::not_run) {
    print_explained(2, "not run  " + rule);
  } else if (step.result.kind == RuleResult::Kind::error) {
    print_explained(2, "error  " + rule);
    print_explained(3, step.result.text);
    explain_values(validation, trace, write);
  } else {
    const bool is_true = step.result.kind == RuleResult::Kind::yes;
    // The dozens of built-in rules that have no objection would bury the one that has.
    const bool is_brief = !trace.entry->rule_set.empty() && is_true != is_blacklist(trace.list);
    print_explained(2, (is_true ? "true   " : "false  ") + (is_brief ? validation.label() : rule));
    if (!is_brief) explain_values(validation, trace, write);
  }
}

void explain_entry(const EntryTrace& trace, const ExplainedWrite& write) {
  const Entry& entry = *trace.entry;
  const std::string owner =
      trace.policy != nullptr ? "ProjectPolicy/" + trace.policy->name : "AppProject/" + *trace.project;
  print_explained(1, fmt::format("{} {} ({}){}: {}", owner, entry.field,
                                 entry.rule_set.empty() ? describe(entry.where) : "rule set " + entry.rule_set,
                                 trace.operation == write.request.operation ? "" : ", judged as an UPDATE",
                                 trace.holds ? "holds" : "does not hold"));
  if (!applies_to(entry, trace.operation) && !entry.validations.empty()) {
    print_explained(2, fmt::format("its validations do not run on {}", name_of(trace.operation)));
  }
  for (const EntryTrace::Step& step : trace.steps) explain_step(step, trace, write);
}

// An entry that selects nothing is the commonest mistake, so show those that miss by one of group and kind.
void explain_near_misses(const std::string& owner, const EntryLists& lists, const Request& request) {
  for (const ListKind list : all_list_kinds) {
    const EntryList& entries = lists[list];
    if (!entries) continue;
    for (const Entry& entry : *entries) {
      if (!entry.rule_set.empty() || lower_case(entry.kind) != lower_case(request.kind) || selects(entry, request)) {
        continue;
      }
      const std::string reason =
          entry.kind != request.kind ? fmt::format("its kind is {}", json_quoted(entry.kind))
          : !name_glob_matches(entry.group, request.group)
              ? fmt::format("its group is {}, not {}", json_quoted(entry.group), json_quoted(request.group))
              : "its name or namespace differs";
      print_explained(
          1, fmt::format("{} {} ({}): does not select it: {}", owner, entry.field, describe(entry.where), reason));
    }
  }
}

bool explain_write(const ExplainedWrite& write, const Location& where, const Snapshot& snapshot) {
  const Request& request = write.request;
  const std::string title = fmt::format("{} {} ({})", name_of(request.operation), describe(request), describe(where));
  print(paint(Colour::bold, printable(title)) + "\n");
  explain_attribution(write.attribution);
  const Verdict verdict = decide(request, write.attribution, snapshot);
  for (const EntryTrace& trace : verdict.trace) explain_entry(trace, write);
  for (const Candidate& candidate : write.attribution.candidates) {
    const GovernedProject* governed = snapshot.projects->find(candidate.project);
    if (governed == nullptr) continue;
    explain_near_misses("AppProject/" + candidate.project, governed->project.lists, request);
    for (const Policy* policy : governed->policies) {
      explain_near_misses("ProjectPolicy/" + policy->name, policy->lists, request);
    }
  }
  print(verdict.allowed ? paint(Colour::green, "allowed") : paint(Colour::red, "denied"));
  print("\n" + format_findings(verdict.findings));
  return verdict.allowed;
}

Result<Exit> run_explain(const ExplainFlags& flags) {
  const Snapshot snapshot = TRY(load_policies(flags.request.policy_paths));
  if (flags.attribute && !(flags.request.project.empty() && flags.request.app.empty())) {
    return fail("--attribute works out the project; leave out --project and --app");
  }
  const Candidate candidate = flags.attribute ? Candidate{} : TRY(choose_candidate(flags.request, snapshot));
  const std::vector<Document> manifests = TRY(read_documents(flags.paths));
  if (manifests.empty()) return fail("no object in {}", join(flags.paths, ", "));
  const std::vector<Request> requests = TRY(make_requests(flags.request, manifests, snapshot, candidate));
  Exit exit = Exit::success;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (i > 0) print("\n");
    const Attribution attribution = flags.attribute ? attribute(requests[i], snapshot) : attributed_to(candidate);
    if (!explain_write({requests[i], attribution, snapshot.projects->engine()}, manifests[i].where, snapshot)) {
      exit = Exit::failure;
    }
  }
  return exit;
}

void define_explain(Command& command) {
  auto flags = std::make_shared<ExplainFlags>();
  command.flag("manifest", flags->paths, "Files or folders of manifests, or - for stdin").required();
  add_request_flags(command, flags->request);
  command.flag("--attribute", flags->attribute,
               "Work out the project as the webhook does, from the Applications in -p");
  command.run = [flags] { return run_explain(*flags); };
}

const CommandRegistration explain_registration("explain", "Show why a manifest gets its verdict, entry by entry",
                                               define_explain);

}  // namespace
}  // namespace projectgate::cli
