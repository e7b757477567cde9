#include "diff/fleet/touched.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "diff/application_fields.h"
#include "diff/fetch/git_checkout.h"
#include "diff/fetch/git_remote.h"
#include "diff/fetch/helm_repository.h"
#include "diff/render/read_paths.h"

namespace projectgate::diff {
namespace {

Result<bool> is_source_touched(const Context& context, Workspace& workspace, Reach& reach, const Json& application,
                               std::size_t index, const RevisionChange& change) {
  Json source = sources_of(application)[index];
  if (is_packaged_chart(source) || !TRY(change.moves(workspace, reach, source))) return false;
  const Checkout before = TRY(check_out(workspace, reach, source));
  const Repository repository = reach.repository(text_at(source, {"repoURL"}));
  const CachedCommit after = TRY(fetch_commit(workspace, repository, reach.project(), change.revision, ""));
  const auto& changed = changed_paths(workspace, before.revision, after);
  if (!changed) return true;
  if (read_paths(context.render, application, index, before, context.argocd_namespace).is_touched_by(*changed)) {
    return true;
  }
  // A symlink that leads out, or a submodule that is gone, fails every render of that revision.
  Reach as_before = reach;
  as_before.freeze();
  source["targetRevision"] = change.revision;
  return !check_out(workspace, as_before, source);
}

bool names_application(std::string_view text) {
  return has_text(text, "kind: Application") || (has_text(text, "argoproj.io/v1") && has_text(text, "Application"));
}

// These two fail where the files cannot tell.
Result<bool> may_hold_application(const fs::path& file) {
  if (file.extension() == ".tgz" || file.extension() == ".gz") return fail("a packaged chart");
  if (file.filename() == "Chart.yaml") {
    for (const std::string& repository : TRY(declared_repositories(file.parent_path()))) {
      if (!repository.starts_with("file://")) return fail("a remote chart");
    }
  }
  return names_application(TRY(read_file(file)));
}

Result<bool> may_source_be_parent(const Context& context, Workspace& workspace, Reach& reach, const Json& application,
                                  std::size_t index) {
  const Json& source = sources_of(application)[index];
  if (is_packaged_chart(source)) return fail("a packaged chart");
  const Checkout checkout = TRY(check_out(workspace, reach, source));
  const ReadPaths paths = read_paths(context.render, application, index, checkout, context.argocd_namespace);
  if (paths.anything) return fail("it may read anything");
  Result<bool> answer = false;
  const auto holds = [&](const fs::path& file) {
    const Result<bool> held = may_hold_application(file);
    if (!held) answer = held;
    return held.value_or(false);
  };
  for (const std::string& tree : paths.trees) {
    const fs::path path = checkout.root / tree;
    if (fs::is_regular_file(path) && holds(path)) return true;
    if (!fs::is_directory(path)) continue;
    for (const std::string& file : files_in(path, true)) {
      if (holds(path / file)) return true;
    }
  }
  return answer;
}

bool holds_for_any_source(const Json& application, bool if_unknown, const auto& question) {
  try {
    for (std::size_t index = 0; index < sources_of(application).size(); ++index) {
      if (question(index).value_or(if_unknown)) return true;
    }
    return false;
  } catch (const fs::filesystem_error&) {
    return true;
  }
}

}  // namespace

bool may_be_touched(const Context& context, Workspace& workspace, Reach& reach, const Json& application,
                    const RevisionChange& change) {
  return holds_for_any_source(application, true, [&](std::size_t index) {
    return is_source_touched(context, workspace, reach, application, index, change);
  });
}

bool may_be_parent(const Context& context, Workspace& workspace, Reach& reach, const Json& application,
                   const RevisionChange& change) {
  const auto is_of_repository = [&](const Json& source) { return change.is_of(text_at(source, {"repoURL"})); };
  // Other repositories and charts are not fetched on the mere chance.
  const bool is_likely = summary_of(application).destination_namespace == context.argocd_namespace;
  if (std::ranges::none_of(sources_of(application), is_of_repository)) return is_likely;
  return names_application(to_text(value_at(application, {"spec"}))) ||
         holds_for_any_source(application, is_likely, [&](std::size_t index) {
           return may_source_be_parent(context, workspace, reach, application, index);
         });
}

}  // namespace projectgate::diff
