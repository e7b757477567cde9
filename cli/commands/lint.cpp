#include "lint/lint.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "cli/command.h"
#include "cli/flags/cluster_flags.h"
#include "cli/flags/request_flags.h"
#include "cli/output/terminal.h"
#include "kube/list.h"
#include "lint/schemas/schema.h"

namespace projectgate::cli {
namespace {

struct LintFlags {
  std::vector<std::string> policy_paths;
  std::vector<std::string> schema_paths;
  bool from_cluster = false;
  ClusterFlags cluster;
  GateOptions gate = {.argocd_namespace = "", .own_namespace = "projectgate"};
  bool strict = false;
  std::string output = "text";
};

Result<void> add_cluster_schemas(const ClusterFlags& flags, lint::Schemas& schemas) {
  const kube::Client client = TRY(connect(flags));
  const std::string text = TRY(client.send({.target = "/openapi/v2"}, "read the cluster's schemas"));
  const JsonView openapi = TRY(JsonView::parse(text));
  if (!openapi["definitions"].is_object()) return fail("cannot read the cluster's schemas: the answer is no OpenAPI");
  schemas.add_cluster(openapi);
  return {};
}

// How many there were.
Result<std::size_t> add_crd_schemas(const std::vector<Document>& documents, lint::Schemas& schemas) {
  std::size_t count = 0;
  for (const auto& document : documents) {
    if (kind_in(document.value()) != "CustomResourceDefinition") continue;
    schemas.add_crd(TRY(JsonView::from(document.value())));
    ++count;
  }
  return count;
}

Result<void> gather_schemas(const LintFlags& flags, const std::vector<Document>& policies, lint::Schemas& schemas) {
  if (flags.from_cluster || !flags.cluster.kubeconfig.empty() || !flags.cluster.context.empty()) {
    TRY(add_cluster_schemas(flags.cluster, schemas));
  }
  TRY(add_crd_schemas(policies, schemas));
  if (flags.schema_paths.empty()) return {};
  const auto documents = TRY(read_documents(flags.schema_paths));
  if (TRY(add_crd_schemas(documents, schemas)) == 0) return fail("--schema names no CustomResourceDefinition");
  return {};
}

void print_problems_as_json(const std::vector<lint::Diagnostic>& problems) {
  Json list = Json::array();
  for (const auto& problem : problems) {
    list.push_back({{"file", problem.where.file},
                    {"line", problem.where.line},
                    {"code", problem.code},
                    {"severity", lint::name_of(problem.severity)},
                    {"message", problem.message}});
  }
  print_json({{"problems", std::move(list)}});
}

void print_problems(const std::vector<lint::Diagnostic>& problems) {
  for (const auto& problem : problems) {
    const Colour colour = problem.severity == lint::Severity::error ? Colour::red : Colour::yellow;
    print(fmt::format("{}: {}: {} {}\n", printable(describe(problem.where)),
                      paint(colour, lint::name_of(problem.severity)), printable(problem.message),
                      paint(Colour::faint, fmt::format("[{}]", problem.code))));
  }
}

Result<Exit> run_lint(const LintFlags& flags) {
  const auto documents = TRY(read_documents(flags.policy_paths, {.field_lines = true}));
  lint::Schemas schemas;
  TRY(gather_schemas(flags, documents, schemas));
  const Snapshot snapshot = TRY(make_snapshot(documents, flags.gate, std::make_shared<RuleEngine>(2)));
  const ProjectIndex& index = *snapshot.projects;
  if (index.projects().empty() && index.policies().empty() && snapshot.misplaced.empty()) {
    print_warning("-p names no AppProject and no ProjectPolicy, so there is nothing to check");
  }

  const auto problems = lint::lint_snapshot(snapshot, documents, schemas);
  (flags.output == "json" ? print_problems_as_json : print_problems)(problems);
  const auto fails = [&](const auto& problem) {
    return problem.severity == lint::Severity::error || (flags.strict && problem.severity == lint::Severity::warning);
  };
  return std::ranges::any_of(problems, fails) ? Exit::failure : Exit::success;
}

void define_lint(Command& command) {
  LintFlags& flags = command.runs(run_lint);
  command.flag("-p,--policy", flags.policy_paths, "Files or folders of AppProjects and ProjectPolicies").required();
  command.flag("--schema", flags.schema_paths, "Files or folders of the CRDs whose kinds the rules name");
  command.flag("--cluster", flags.from_cluster, "Take schemas from the cluster; implied by --kubeconfig and --context");
  add_cluster_flags(command, flags.cluster);
  add_argocd_namespace_flag(command, flags.gate.argocd_namespace);
  command.flag("--own-namespace", flags.gate.own_namespace, "projectgate's namespace");
  command.flag("--strict", flags.strict, "Exit 1 on warnings too");
  command.flag("-o,--output", flags.output, "Output format").one_of({"text", "json"});
}

const CommandRegistration lint_command("lint", "Find rules that cannot work, or may not do what they seem to",
                                       define_lint);

}  // namespace
}  // namespace projectgate::cli
