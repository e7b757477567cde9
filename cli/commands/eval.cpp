#include <nlohmann/json.hpp>

#include <array>

#include "cli/command.h"
#include "cli/flags/request_flags.h"
#include "cli/output/terminal.h"
#include "policy/context/context_reader.h"

namespace projectgate::cli {
namespace {

struct EvalFlags {
  RequestFlags request;
  std::string expression;
  std::string path;
};

Result<std::vector<Request>> eval_requests(const EvalFlags& flags, Snapshot& snapshot, Candidate& candidate) {
  if (flags.path.empty()) {
    TRY(make_requests(flags.request, {}, snapshot, candidate));  // for the inventory
    const Target& target = flags.request.target;
    Request request = make_request(Operation::create, {}, {},
                                   complete_actor(target.actor, Role::controller, snapshot.options.argocd_namespace));
    request.namespace_name = target.namespace_name;
    return std::vector{request};
  }
  const std::vector<Document> manifests = TRY(load_manifests(std::array{flags.path}, flags.request.excluded)).documents;
  if (manifests.empty()) return fail_at({flags.path}, "holds no object");
  return make_requests(flags.request, manifests, snapshot, candidate);
}

Result<Exit> run_eval(const EvalFlags& flags) {
  const std::vector<Document> documents = TRY(read_documents(flags.request.policy_paths, {.field_lines = true}));
  const auto engine = std::make_shared<RuleEngine>(1);
  Snapshot snapshot = TRY(make_snapshot(documents, {.argocd_namespace = flags.request.argocd_namespace}, engine));
  print_warnings(snapshot.misplaced);
  const Target& target = flags.request.target;
  Candidate candidate = snapshot.projects->projects().empty()
                            ? Candidate{.project = target.project, .app = target.app, .cluster = target.cluster}
                            : TRY(choose_candidate(target, snapshot));
  Policy scope = TRY(sole_policy(candidate.project, snapshot));
  const Rule rule = engine->compile(std::array{RuleSource{flags.expression, scope.defs}}).at(0);
  if (!compile_error(rule).empty()) return fail("the expression does not compile: {}", compile_error(rule));

  if (const std::string name = undeclared_lookup(rule, scope.lookups); !name.empty()) {
    return fail("there is no lookup named {}; give -p the ProjectPolicy that declares it", json_quoted(name));
  }
  const ContextSources sources = sources_for({&rule, 1});
  for (Lookup& lookup : scope.lookups) lookup.source = source_for(lookup, {&rule, 1});
  if (sources.applications) snapshot.application_objects = TRY(applications_among(documents, snapshot));

  const std::vector<Request> requests = TRY(eval_requests(flags, snapshot, candidate));
  for (const Request& request : requests) {
    ContextReader reader({request, candidate, snapshot, sources, scope.lookups});
    TRY(reader.provide_for(rule));
    const std::shared_ptr<const RuleContext> context = reader.finish();
    const RuleChain chain{{rule.get()}, candidate.project, candidate.app, scope.params, context.get()};
    const RuleResult result = engine->run(request, {.chains = {chain}, .want_values = true}).at(0);
    if (result.kind != RuleResult::Kind::values) {
      return fail("{}{}", flags.path.empty() ? "" : describe(request) + ": ", result.text);
    }
    const Json values = TRY(parse_json(result.text));
    for (const Json& value : values) print(to_text(value) + "\n");
    if (values.size() != 1) print_note(fmt::format("{} results; a validation must give exactly one", values.size()));
  }
  return Exit::success;
}

void define_eval(Command& command) {
  EvalFlags& flags = command.runs(run_eval);
  command.flag("expression", flags.expression, "A jq expression, which may use the helpers and variables of rules")
      .required();
  command.flag("manifest", flags.path, "The file with the object, or - for stdin; without it, . is null");
  add_request_flags(command, flags.request);
}

const CommandRegistration eval_command("eval", "Try one jq expression on a manifest", define_eval);

}  // namespace
}  // namespace projectgate::cli
