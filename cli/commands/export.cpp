#include "policy/offline/export.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output/terminal.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"
#include "secrets/stock_syntax.h"

namespace projectgate::cli {
namespace {

Result<Exit> run_export(const std::vector<std::string>& paths) {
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

void define_export(Command& command) {
  std::vector<std::string>& paths = command.runs(run_export);
  command.flag("-p,--policy", paths, "A file or folder of AppProjects, ProjectPolicies, Applications and argocd-cm")
      .required();
}

const CommandRegistration export_command("export", "Print the objects that a stock Argo CD needs", define_export);

}  // namespace
}  // namespace projectgate::cli
