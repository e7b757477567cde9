#include "cli/flags/script_flags.h"

#include <nlohmann/json.hpp>

#include <filesystem>

#include "base/text.h"
#include "cli/flags/request_flags.h"
#include "cli/output/terminal.h"
#include "lua/button/stubs.h"

namespace projectgate::cli {
namespace {

// A mistyped path must be reported as a missing file, not looked up in whichever cluster is current.
bool names_live_object(const std::string& resource) {
  const std::vector<std::string_view> parts = split(resource, '/');
  const std::filesystem::path extension = std::filesystem::path(resource).extension();
  std::error_code unreadable;
  return parts.size() == 2 && !parts[0].empty() && !parts[0].starts_with('.') && !parts[1].empty() &&
         extension != ".yaml" && extension != ".yml" && extension != ".json" &&
         !std::filesystem::exists(resource, unreadable);
}

Result<Document> fetch_live_object(const lua::ApplyTarget& cluster, const std::string& resource,
                                   const std::string& namespace_name) {
  const std::vector<std::string_view> parts = split(resource, '/');
  const kube::Ref ref{TRY(cluster.discovery.for_name(parts[0])).resource,
                      namespace_name.empty() ? cluster.client.credentials().namespace_name : namespace_name,
                      std::string(parts[1])};
  return make_document(TRY(cluster.client.get(ref)), {describe(ref)});
}

Result<lua::Overrides> fetch_overrides(const kube::Client& client, const std::string& argocd_namespace) {
  auto argocd_cm = client.find({kube::resources::config_maps, argocd_namespace, "argocd-cm"});
  if (!argocd_cm) return fail("{}; or give the scripts with --config FILE", argocd_cm.error().message);
  if (!argocd_cm->is_null()) return lua::read_overrides(make_document(std::move(*argocd_cm), {"argocd-cm"}));
  print_note(fmt::format("namespace {} has no argocd-cm, so no script comes from it", argocd_namespace));
  return {};
}

}  // namespace

void add_script_flags(Command& command, ScriptFlags& flags) {
  command.flag("object", flags.object, "The same as --resource");
  command.flag("--resource", flags.resource, "A file with one object, - for stdin, or KIND/NAME in the cluster");
  add_customizations_flags(command, flags.customizations);
  command.flag("--config", flags.config, "A file with argocd-cm; for a live object, the cluster's by default");
  command.flag("--lua-allow-openlib", flags.open_libraries, "A Lua library to open for every script")
      .one_of(lua::safe_libraries());
  add_argocd_namespace_flag(command, flags.argocd_namespace);
  command.flag("-o,--output", flags.output, "Output format").one_of({"text", "json"});
  add_cluster_flags(command, flags.cluster);
}

Result<ScriptSubject> load_subject(const ScriptFlags& flags, const std::string& namespace_name) {
  if (flags.resource.empty() == flags.object.empty()) {
    return fail("name one object: --resource FILE, or KIND/NAME for one in the cluster");
  }
  const std::string& resource = flags.object.empty() ? flags.resource : flags.object;
  lua::Catalog catalog = TRY(read_catalog(flags.customizations, flags.config));
  ScriptSubject subject{.catalog = std::move(catalog),
                        .options = {.libraries = {flags.open_libraries.begin(), flags.open_libraries.end()},
                                    .print = [](std::string_view line) { print_note(fmt::format("script: {}", line)); },
                                    .warn = [](const Error& warning) { print_warning(describe(warning)); }}};
  if (names_live_object(resource)) {
    const kube::Client client = TRY(connect(flags.cluster));
    auto discovery = TRY(kube::discover(client));
    subject.cluster = {client, std::move(discovery)};
    subject.object = TRY(fetch_live_object(*subject.cluster, resource, namespace_name));
    const std::string home = or_default_namespace(flags.argocd_namespace);
    if (flags.config.empty()) subject.catalog.overrides = TRY(fetch_overrides(client, home));
    // Written with the user's own credentials, a stub's marks would only be stored.
    lua::replace_stubs(subject.catalog.overrides, lua::kind_key(subject.object.value()), [&]() -> Result<Document> {
      return make_document(TRY(client.get({kube::resources::config_maps, home, lua::actions_config_map})),
                           {lua::actions_config_map});
    });
    return subject;
  }
  subject.object = TRY(read_document(resource));
  if (api_version_in(subject.object.value()).empty() || kind_in(subject.object.value()).empty()) {
    return fail_at(subject.object.where, "this is no Kubernetes object: it needs an apiVersion and a kind");
  }
  return subject;
}

}  // namespace projectgate::cli
