#include "diff/render/jsonnet.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace projectgate::diff {
namespace {

struct JsonnetVariable {
  std::string field;  // for messages
  std::string flag;
  std::string name;
  std::string value;
  bool is_code = false;
};

std::vector<JsonnetVariable> jsonnet_variables(const Json& source, const Variables& variables) {
  std::vector<JsonnetVariable> all;
  for (const auto& [key, flag] : {std::pair("extVars", "--ext-"), std::pair("tlas", "--tla-")}) {
    std::size_t index = 0;
    for (const Json& item : items_at(source, {"directory", "jsonnet", key})) {
      const bool is_code = true_at(item, {"code"});
      all.push_back({.field = fmt::format("directory.jsonnet.{}[{}]", key, index++),
                     .flag = std::string(flag) + (is_code ? "code" : "str"),
                     .name = text_at(item, {"name"}),
                     .value = substitute(text_at(item, {"value"}), variables),
                     .is_code = is_code});
    }
  }
  return all;
}

// A branch's name can hold quotes, so whoever chooses it would be writing the code. A commit's id cannot.
Result<void> check_code_is_unchanged(const SourceJob& job) {
  Variables live = job.live_variables;
  for (auto& [name, value] : live) {
    if (name.starts_with("ARGOCD_APP_REVISION")) value = job.variables.at(name);
  }
  const auto before = jsonnet_variables(job.source, live);
  const auto after = jsonnet_variables(job.source, job.variables);
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i].is_code && after[i].value != before[i].value) {
      return fail("the proposed namespace or revision changes the code in {}; that needs update access",
                  after[i].field);
    }
  }
  return {};
}

bool is_jsonnet_code(const fs::path& file) {
  return file.extension() == ".jsonnet" || file.extension() == ".libsonnet";
}

// A revision may add Jsonnet beside what is in use, but `importstr` must not show it the rest of the repository.
bool may_import(const JsonnetReads& live, const fs::path& file) {
  if (live.files.contains(file)) return true;
  const auto holds_file = [&](const fs::path& library) {
    return !file.lexically_relative(library).string().starts_with("..");
  };
  return is_jsonnet_code(file) &&
         (live.folders.contains(file.parent_path()) || std::ranges::any_of(live.libraries, holds_file));
}

void note_reads(const SourceJob& job, std::span<const fs::path> libraries, const ImportWalk& walk) {
  const fs::path& root = job.checkout.root;
  job.jsonnet.files = walk.found();
  job.jsonnet.folders.insert((job.folder.lexically_relative(root) / "file").lexically_normal().parent_path());
  for (const fs::path& file : walk.found()) {
    if (is_jsonnet_code(file)) job.jsonnet.folders.insert(file.parent_path());
  }
  for (const fs::path& library : libraries) job.jsonnet.libraries.insert(library.lexically_relative(root));
}

// The source's folder, then its `libs`.
Result<std::vector<fs::path>> jsonnet_search_path(const Json& source, const fs::path& root, const fs::path& folder) {
  std::vector<fs::path> folders = {folder};
  for (const fs::path library : texts_at(source, {"directory", "jsonnet", "libs"})) {
    const auto resolved = resolve_inside(root, root, library.relative_path());
    if (!resolved) return fail("directory.jsonnet.libs: {}", resolved.error().message);
    folders.push_back(*resolved);
  }
  return folders;
}

}  // namespace

Result<ImportWalk> walk_imports(const Json& source, const Variables& variables, const fs::path& root,
                                const fs::path& folder, std::span<const std::string> files) {
  ImportWalk walk(root, TRY(jsonnet_search_path(source, root, folder)));
  for (const std::string& file : files) TRY(walk.add_file(folder / file));
  for (const JsonnetVariable& variable : jsonnet_variables(source, variables)) {
    if (variable.is_code) TRY(walk.add_code(variable.value, variable.field, folder));
  }
  return walk;
}

Result<std::vector<std::string>> prepare_jsonnet(const SourceJob& job, std::span<const std::string> files) {
  if (!files.empty()) TRY(check_code_is_unchanged(job));
  const auto search_path = TRY(jsonnet_search_path(job.source, job.checkout.root, job.folder));
  const ImportWalk walk = TRY(walk_imports(job.source, job.variables, job.checkout.root, job.folder, files));
  note_reads(job, std::span(search_path).subspan(1), walk);
  if (files.empty()) return {};
  for (const fs::path& file : walk.found()) {
    if (job.live_jsonnet != nullptr && !may_import(*job.live_jsonnet, file)) {
      return fail("the proposal imports {}, which the live Application does not; that needs update access",
                  json_quoted(file.string()));
    }
  }
  if (!is_on_path(job.workspace, "jsonnet")) {
    return fail("{} needs the program jsonnet, which is not on PATH; install it, as with `apt-get install jsonnet`",
                json_quoted(files.front()));
  }

  std::vector<std::string> command = {"jsonnet"};
  // Relative, so that std.thisFile is the same in every checkout.
  for (const fs::path& folder : search_path) {
    command.insert(command.end(), {"--jpath", "." / folder.lexically_relative(job.folder)});
  }
  for (const JsonnetVariable& variable : jsonnet_variables(job.source, job.variables)) {
    // The program would read a part of such a name as flags, as code, or as the folder that imports start from.
    if (variable.name.starts_with('-') || has_text(variable.name, '=') ||
        (variable.is_code && has_text(variable.name, '/')) || has_text(variable.name + variable.value, '\0')) {
      return fail("{}: a name may not start with '-' or hold '=' or, for code, '/'; nor may there be a NUL",
                  variable.field);
    }
    command.insert(command.end(), {variable.flag, variable.name + "=" + variable.value});
  }
  return command;
}

Result<std::vector<Document>> run_jsonnet(const SourceJob& job, std::vector<std::string> command,
                                          const std::string& file) {
  const Location where = {(job.folder / file).lexically_relative(job.checkout.root), 1};
  command.push_back("./" + file);
  const std::string output = TRY(
      located_at({where.file}, job.workspace.run(std::move(command), job.folder, job.workspace.clean_environment())));
  const Json value = TRY(located_at({where.file}, parse_json(output)));
  for (const Json& item : value.is_array() ? items_at(value, {}) : std::span(&value, 1)) {
    if (!item.is_null() && kind_in(item).empty()) {
      return fail_at({where.file},
                     "it must give a Kubernetes object or a flat array of them, but gives {} with no kind",
                     item.is_structured() ? std::string("an ") + item.type_name() : "a value");
    }
  }
  if (value.is_null()) return {};
  std::vector<Document> manifests = TRY(parse_documents(output, where.file));
  for (Document& manifest : manifests) manifest.where = where;
  return manifests;
}

}  // namespace projectgate::diff
