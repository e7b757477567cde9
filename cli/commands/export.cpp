#include "policy/offline/export.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output/terminal.h"
#include "policy/model/refuse_problems.h"
#include "policy/request.h"
#include "policy/snapshot.h"
#include "secrets/stock_syntax.h"

namespace projectgate::cli {
namespace {

bool is_exported_kind(const Document& document, std::string_view group, std::string_view kind) {
  return text_at(document.value(), {"kind"}) == kind && group_of(text_at(document.value(), {"apiVersion"})) == group;
}

// Written and generated policies, each name once. A written one that equals the generated one is an earlier export.
class ExportedPolicies {
 public:
  Result<void> add(const Document& policy) {
    const std::string name = text_at(policy.value(), {"metadata", "name"});
    const std::string text = to_yaml(policy.value());
    if (by_name_.emplace(name, text).first->second == text) return {};
    return fail_at(policy.where,
                   "inline rules go into a ProjectPolicy named {}, but the files hold another of that name; rename it",
                   name);
  }

  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    all.reserve(by_name_.size());
    for (const auto& named : by_name_) all.push_back(named.second);
    return all;
  }

 private:
  std::map<std::string, std::string> by_name_;
};

// Membership of a global project goes by labels, which a ProjectPolicy cannot follow.
void warn_about_global_projects(const Snapshot& snapshot) {
  for (const GlobalProject& global : snapshot.settings.global_projects) {
    const GovernedProject* governed = snapshot.projects->find(global.name);
    if (governed == nullptr || !has_inline_rules(governed->project)) continue;
    print_warning(
        fmt::format("the rules of the global project {} are copied to the members in these files only; "
                    "export again whenever a project joins it",
                    global.name));
  }
}

Result<Exit> run_export(const std::vector<std::string>& paths) {
  const std::vector<Document> documents = TRY(read_documents(paths, {.field_lines = true}));
  const Snapshot snapshot = TRY(make_snapshot(documents, {}, std::make_shared<RuleEngine>(1)));
  TRY(refuse_problems(snapshot.projects->problems()));
  // Policies come first, so that applying the output never leaves a project without its rules.
  ExportedPolicies policies;
  std::vector<std::string> projects;
  std::vector<std::string> applications;
  for (const Document& document : documents) {
    if (is_exported_kind(document, "projectgate.dev", "ProjectPolicy")) {
      TRY(policies.add(document));
    } else if (is_exported_kind(document, "argoproj.io", "AppProject")) {
      const ExportedProject exported = TRY(export_project(document, *snapshot.projects, snapshot.settings));
      if (exported.policy) TRY(policies.add(*exported.policy));
      projects.push_back(to_yaml(exported.project.value()));
    } else if (is_exported_kind(document, "argoproj.io", "Application")) {
      const Result<Json> stock = secrets::with_stock_references(document.value());
      if (!stock) return fail_at(document.where, "{}", stock.error().message);
      applications.push_back(to_yaml(*stock));
    }
  }
  std::vector<std::string> output = policies.texts();
  output.insert(output.end(), projects.begin(), projects.end());
  output.insert(output.end(), applications.begin(), applications.end());
  if (output.empty()) return fail("no AppProject, ProjectPolicy or Application in {}", join(paths, ", "));
  warn_about_global_projects(snapshot);
  print(join(output, "---\n"));
  return Exit::success;
}

void define_export(Command& command) {
  auto paths = std::make_shared<std::vector<std::string>>();
  command.flag("-p,--policy", *paths, "A file or folder of AppProjects, ProjectPolicies, Applications and argocd-cm")
      .required();
  command.run = [paths] { return run_export(*paths); };
}

const CommandRegistration export_registration("export", "Print the objects that a stock Argo CD needs", define_export);

}  // namespace
}  // namespace projectgate::cli
