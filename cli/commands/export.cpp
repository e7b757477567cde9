#include "policy/offline/export.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output/terminal.h"
#include "lua/button/stubs.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"
#include "secrets/stock_syntax.h"

namespace projectgate::cli {
namespace {

struct ExportFlags {
  std::vector<std::string> policy_paths;
  std::string actions_file;
};

Result<Exit> export_stubs(const std::string& file) {
  const lua::Stubs stubs = TRY(read_document(file, {.field_lines = true}).and_then(lua::make_stubs));
  for (const std::string& warning : stubs.warnings) print_warning(warning);
  print(to_yaml(stubs.argocd_cm.value()));
  return Exit::success;
}

Result<Exit> export_policies(const std::vector<std::string>& paths) {
  const std::vector<Document> documents = TRY(read_documents(paths, {.field_lines = true}));
  const Snapshot snapshot = TRY(make_snapshot(documents, {.argocd_namespace = ""}, std::make_shared<RuleEngine>(1)));
  TRY(refuse_problems(snapshot.projects->problems()));
  print_warnings(snapshot.misplaced);

  Export exported = TRY(export_projects(documents, snapshot));
  for (const Document& document : documents) {
    if (!is_application(document.value())) continue;
    exported.documents.push_back(
        to_yaml(TRY(located_at(document.where, secrets::with_stock_references(document.value())))));
  }
  if (exported.documents.empty()) return fail("no AppProject, ProjectPolicy or Application in {}", join(paths, ", "));
  for (const std::string& warning : exported.warnings) print_warning(warning);
  print(join(exported.documents, "---\n"));
  return Exit::success;
}

Result<Exit> run_export(const ExportFlags& flags) {
  if (flags.policy_paths.empty() == flags.actions_file.empty()) return fail("give either --policy or --actions");
  return flags.actions_file.empty() ? export_policies(flags.policy_paths) : export_stubs(flags.actions_file);
}

void define_export(Command& command) {
  ExportFlags& flags = command.runs(run_export);
  command.flag("-p,--policy", flags.policy_paths,
               "A file or folder of AppProjects, ProjectPolicies, Applications and argocd-cm");
  command.flag("--actions", flags.actions_file,
               "A file with the ConfigMap projectgate-actions; prints its stubs for argocd-cm");
}

const CommandRegistration export_command("export", "Print the objects that a stock Argo CD needs", define_export);

}  // namespace
}  // namespace projectgate::cli
