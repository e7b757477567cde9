#include "base/text.h"
#include "cli/command.h"
#include "cli/flags/request_flags.h"
#include "cli/output/terminal.h"
#include "lint/explanation.h"
#include "policy/decide.h"

namespace projectgate::cli {
namespace {

struct ExplainFlags {
  RequestFlags request;
  std::vector<std::string> paths;
  bool attribute = false;
};

void print_explained(std::size_t depth, std::string_view line) {
  print(std::string(2 * depth, ' ') + printable(line) + "\n");
}

std::string describe_candidate(const Candidate& candidate) {
  return fmt::format(
      "project {}{}{}", candidate.project, candidate.app.empty() ? "" : ", Application " + candidate.app,
      candidate.evidence == Evidence::none ? "" : fmt::format(" (evidence: {})", name_of(candidate.evidence)));
}

void explain_attribution(const Attribution& attribution, const Verdict& verdict) {
  if (attribution.kind == Attribution::Kind::exempt) print_explained(1, "not gated: " + attribution.reason);
  if (attribution.kind == Attribution::Kind::unattributed) print_explained(1, "unattributed: " + attribution.reason);
  for (const Candidate& candidate : attribution.candidates) {
    print_explained(1, "attributed to " + describe_candidate(candidate));
  }
  if (verdict.application_projects) {
    for (const Candidate& each : *verdict.application_projects) {
      print_explained(1, "judged as an Application of project " + each.project);
    }
  }
  if (verdict.taken_from != nullptr) print_explained(1, "now managed by " + describe_candidate(*verdict.taken_from));
  if (attribution.adopts) print_explained(1, "now managed by no Application");
}

// One write and whose it is: what a rule needs in order to be run again.
struct ExplainedWrite {
  const Request& request;
  const Attribution& attribution;
  RuleEngine& engine;
};

void explain_values(const Validation& validation, const EntryTrace& trace, const ExplainedWrite& write) {
  for (const std::string& line : lint::values_read(validation, trace, write.request, write.engine))
    print_explained(3, line);
}

void explain_step(const EntryTrace::Step& step, const EntryTrace& trace, const ExplainedWrite& write) {
  const Validation& validation = *step.validation;
  const std::string rule = (validation.name.empty() ? "" : validation.name + ": ") + on_one_line(validation.jq);
  if (step.exception != nullptr) {
    print_explained(2, "excepted  " + rule);
    const Exception& exception = *step.exception;
    print_explained(3, fmt::format("by {} {}{}", describe(exception.where), exception.reason,
                                   exception.expires ? " (until " + format_timestamp(*exception.expires) + ")" : ""));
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
  if (step.is_existing)
    print_explained(3, "an existing violation: the same on the old object, and nothing that it reads has changed");
}

void explain_entry(const EntryTrace& trace, const ExplainedWrite& write) {
  const Entry& entry = *trace.entry;
  const std::string owner = owner_name(trace.candidate->project, trace.policy);
  print_explained(1, fmt::format("{} {} ({}){}: {}", owner, entry.field,
                                 entry.rule_set.empty() ? describe(entry.where) : "rule set " + entry.rule_set,
                                 trace.operation == write.request.operation ? "" : ", judged as an UPDATE",
                                 trace.holds ? "holds" : "does not hold"));
  if (!applies_to(entry, trace.operation) && !entry.validations.empty()) {
    print_explained(2, fmt::format("its validations do not run on {}", name_of(trace.operation)));
  }
  for (const EntryTrace::Step& step : trace.steps) explain_step(step, trace, write);
}

void explain_near_misses(const std::string& owner, const EntryLists& lists, const Request& request) {
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : lists.entries(list)) {
      const std::string reason = lint::near_miss(entry, request);
      if (reason.empty()) continue;
      print_explained(
          1, fmt::format("{} {} ({}): does not select it: {}", owner, entry.field, describe(entry.where), reason));
    }
  }
}

bool explain_write(const ExplainedWrite& write, const std::string& place, const Snapshot& snapshot) {
  const Request& request = write.request;
  const std::string title = fmt::format("{} {} ({})", name_of(request.operation), describe(request), place);
  print(paint(Colour::bold, printable(title)) + "\n");

  const Verdict verdict = decide(request, write.attribution, snapshot);
  explain_attribution(write.attribution, verdict);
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
  for (const UsedException& exception : verdict.exceptions) print_explained(1, describe(exception));
  return verdict.allowed;
}

Result<Exit> run_explain(const ExplainFlags& flags) {
  Snapshot snapshot =
      TRY(load_policies(flags.request.policy_paths, {.argocd_namespace = flags.request.argocd_namespace}));
  if (flags.attribute && !(flags.request.target.project.empty() && flags.request.target.app.empty())) {
    return fail("--attribute works out the project; leave out --project and --app");
  }
  if (flags.attribute && flags.request.as_applications) return fail("give either --attribute or --as-application");
  Candidate candidate = flags.attribute ? Candidate{} : TRY(choose_writer(flags.request, snapshot));
  const Manifests read = TRY(load_judged_manifests(flags.request, flags.paths));
  const std::vector<Document>& manifests = read.documents;
  if (manifests.empty()) return fail("no object in {}", join(flags.paths, ", "));
  const std::vector<Request> requests = TRY(make_requests(flags.request, manifests, snapshot, candidate));
  std::vector<Request> denied;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (i > 0) print("\n");
    Attribution attribution = flags.attribute
                                  ? attribute(requests[i], snapshot)
                                  : attribute_manifest(flags.request, requests[i], manifests[i].where, candidate);
    for (Candidate& each : attribution.candidates) each.overlay = candidate.overlay;
    if (!explain_write({requests[i], attribution, snapshot.projects->engine()},
                       read.templates.describe_place(manifests[i].where), snapshot)) {
      denied.push_back(requests[i]);
    }
  }
  note_untracked_old_objects(flags.request, denied, candidate, snapshot);
  return denied.empty() ? Exit::success : Exit::failure;
}

void define_explain(Command& command) {
  ExplainFlags& flags = command.runs(run_explain);
  command.flag("manifest", flags.paths, "Files or folders of manifests, or - for stdin").required();
  add_request_flags(command, flags.request);
  add_as_application_flag(command, flags.request);
  command.flag("--attribute", flags.attribute, "Work out the project as the webhook does, from the Applications in -p");
}

const CommandRegistration explain_command("explain", "Show why a manifest gets its verdict, entry by entry",
                                          define_explain);

}  // namespace
}  // namespace projectgate::cli
