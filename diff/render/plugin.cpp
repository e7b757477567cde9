#include "diff/render/plugin.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "base/process/own_program.h"
#include "base/text.h"
#include "diff/fetch/helm_repository.h"
#include "diff/fetch/semver.h"
#include "diff/render/output.h"
#include "secrets/application_references.h"

namespace projectgate::diff {
namespace {

std::string plugin_name(const Json& plugin) {
  const std::string version = text_at(plugin, {"spec", "version"});
  return name_in(plugin) + (version.empty() ? "" : "-" + version);
}

// A step's command, without the `projectgate plugin-env --` around it: a preview resolves references itself.
struct PluginCommand {
  std::vector<std::string> words;
  bool takes_helm_parameters = false;
};

PluginCommand plugin_command(const Json& step) {
  std::vector<std::string> words = texts_at(step, {"command"});
  append(words, texts_at(step, {"args"}));
  // The Helm plugin that we ship needs a shell for its variables.
  constexpr std::string_view wrapper_in_script = "exec projectgate plugin-env --helm -- ";
  if (words.size() == 3 && words[1] == "-c" && words[2].starts_with(wrapper_in_script)) {
    const auto script = fmt::format(R"(exec {} "$@")", trim(words[2].substr(wrapper_in_script.size())));
    return {{words[0], "-c", script, words[0]}, true};
  }
  const auto separator = std::ranges::find(words, "--");
  if (words.size() < 2 || words[1] != "plugin-env" || separator == words.end()) return {words};
  return {{separator + 1, words.end()}, std::find(words.begin(), separator, "--helm") != separator};
}

// plugin-env still turns the Helm plugin's parameters into flags. It has no cluster here, so references come resolved.
Result<void> add_helm_wrapper(const SourceJob& job, const PluginInput& input, ScratchFolder& files,
                              std::vector<std::string>& command, Variables& environment) {
  command.insert(command.begin(), {fs::canonical(own_program()), "plugin-env", "--helm", "--"});
  Json parameters = value_at(job.source, {"plugin", "parameters"});
  for (const auto& [name, value] : input.helm_parameters) {
    for (Json& parameter : parameters) {
      if (text_at(parameter, {"name"}) != secrets::helm_parameters || !value_at(parameter, {"map"}).is_object())
        continue;
      parameter["map"].erase(name);
      // plugin-env then checks the name, and to helm a file wins over this.
      if (value) parameter["map"][name] = "";
    }
    if (value) command.push_back(fmt::format("--set-file={}={}", name, TRY(files.add_file(*value))));
  }
  environment["ARGOCD_APP_PARAMETERS"] = to_text(parameters);
  return {};
}

std::string parameter_variable(std::string name) {
  for (char& character : name) {
    const auto byte = static_cast<unsigned char>(character);
    character = is_alphanumeric(byte) ? static_cast<char>(std::toupper(byte)) : '_';
  }
  return "PARAM_" + name;
}

Variables plugin_environment(const SourceJob& job) {
  Variables environment = job.workspace.clean_environment();
  environment.insert(job.variables.begin(), job.variables.end());
  environment["KUBE_VERSION"] = plain_version(job.workspace.options().kube_version);
  environment["KUBE_API_VERSIONS"] = join(job.workspace.options().api_versions, ",");
  environment["ARGOCD_APP_PARAMETERS"] = to_text(value_at(job.source, {"plugin", "parameters"}));
  for (const auto& parameter : items_at(job.source, {"plugin", "parameters"})) {
    const std::string name = text_at(parameter, {"name"});
    if (parameter.contains("string")) environment[parameter_variable(name)] = text_at(parameter, {"string"});
    for (const auto& [key, value] : text_map_at(parameter, {"map"})) {
      environment[parameter_variable(fmt::format("{}_{}", name, key))] = value;
    }
    std::size_t index = 0;
    for (const auto& value : texts_at(parameter, {"array"})) {
      environment[parameter_variable(fmt::format("{}_{}", name, index++))] = value;
    }
  }
  return environment;
}

// "" if it has none.
std::string discovery_glob(const Json& discover) {
  const std::string file_name = text_at(discover, {"fileName"});
  return file_name.empty() ? text_at(discover, {"find", "glob"}) : file_name;
}

bool has_discovery(const Json& discover) {
  return !discovery_glob(discover).empty() || !texts_at(discover, {"find", "command"}).empty();
}

// As in Argo CD, a folder matches too, and the glob may start by climbing out of the source's folder.
bool glob_finds(const fs::path& root, fs::path folder, const std::string& glob) {
  std::string pattern = fs::path(glob).relative_path().lexically_normal();
  for (; pattern.starts_with("../") && folder != root; pattern.erase(0, 3)) folder = folder.parent_path();
  if (pattern.ends_with('/')) pattern.pop_back();
  return pattern == "." || !files_matching(folder, pattern).empty() || !files_matching(folder, pattern + "/**").empty();
}

Result<bool> discovers(const SourceJob& job, const Json& discover) {
  if (const std::string glob = discovery_glob(discover); !glob.empty()) {
    return glob_finds(job.checkout.root, job.folder, glob);
  }
  auto command = plugin_command(value_at(discover, {"find"})).words;
  if (command.empty()) return false;
  TRY(job.workspace.time_left());
  // As in Argo CD, a command that fails has found nothing.
  const auto found = job.workspace.run(std::move(command), job.folder, plugin_environment(job));
  return found && !trim(*found).empty();
}

}  // namespace

Result<std::vector<Document>> read_plugins(std::span<const std::string> paths) {
  auto documents = TRY(read_documents(paths));
  for (auto& document : documents) {
    if (const auto text = text_at(document.value(), {"data", "plugin.yaml"}); !text.empty()) {
      document = make_document(TRY(parse_yaml(text, "plugin.yaml")), document.where);
    }
    if (kind_in(document.value()) != "ConfigManagementPlugin") {
      return fail_at(document.where, "expected kind ConfigManagementPlugin, or a ConfigMap with one as plugin.yaml");
    }
    if (plugin_name(document.value()).empty() ||
        plugin_command(value_at(document.value(), {"spec", "generate"})).words.empty()) {
      return fail_at(document.where, "a plugin needs metadata.name, and a list of strings as spec.generate.command");
    }
  }
  return documents;
}

Result<const Json*> find_plugin(const SourceJob& job) {
  const std::string name = text_at(job.source, {"plugin", "name"});
  for (const auto& document : job.workspace.options().plugins) {
    const Json& plugin = document.value();
    if (!name.empty() && name != plugin_name(plugin)) continue;
    const Json& discover = value_at(plugin, {"spec", "discover"});
    if (has_discovery(discover) ? TRY(discovers(job, discover)) : !name.empty()) return &plugin;
    if (!name.empty()) {
      return fail("the spec.discover of plugin {} does not match this path, so Argo CD would not run it",
                  json_quoted(name));
    }
  }
  return nullptr;
}

bool may_be_discovered(std::span<const Document> plugins, const fs::path& folder) {
  return std::ranges::any_of(plugins, [&](const Document& plugin) {
    const Json& discover = value_at(plugin.value(), {"spec", "discover"});
    const std::string glob = discovery_glob(discover);
    return has_discovery(discover) && (glob.empty() || has_text(glob, "..") || glob_finds(folder, folder, glob));
  });
}

Result<std::vector<Document>> render_plugin(const SourceJob& job, const Json& plugin,
                                            const ResolverSource& make_resolver) {
  PluginCommand init = plugin_command(value_at(plugin, {"spec", "init"}));
  PluginCommand generate = plugin_command(value_at(plugin, {"spec", "generate"}));
  const PluginInput input = TRY(read_plugin_input(job, make_resolver, generate.takes_helm_parameters));
  if (generate.takes_helm_parameters) {
    // Its init step fetches the chart's dependencies, which are held to the same bounds as a Helm source's.
    for (const auto& url : TRY(dependency_repositories(job.checkout.root, job.folder))) TRY(job.reach.admit(url));
  }
  Variables environment = plugin_environment(job);
  environment.insert(input.variables.begin(), input.variables.end());

  // A plugin may write where it likes, and other renders share the checkout.
  ScratchFolder files = TRY(ScratchFolder::make());
  const fs::path root = files.new_path();
  fs::copy(job.checkout.root, root, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  const fs::path folder = root / job.folder.lexically_relative(job.checkout.root);
  environment["HOME"] = environment["TMPDIR"] = files.path();

  if (!init.words.empty()) TRY(job.workspace.run(std::move(init.words), folder, environment));
  if (generate.takes_helm_parameters) TRY(add_helm_wrapper(job, input, files, generate.words, environment));
  const auto output = TRY(job.workspace.run(std::move(generate.words), folder, environment));
  return parse_output(output, "the output of plugin " + plugin_name(plugin), job.workspace.mask);
}

}  // namespace projectgate::diff
