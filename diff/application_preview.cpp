#include "diff/application_preview.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/compare/secret_mask.h"
#include "base/text.h"
#include "diff/access/authorize.h"
#include "diff/application_fields.h"
#include "diff/appset/application_set.h"
#include "diff/compare.h"
#include "diff/render/render.h"
#include "policy/attribution/identity.h"
#include "policy/model/kinds.h"
#include "policy/offline/listed_scopes.h"

namespace projectgate::diff {
namespace {

// A shorter value is too likely to be an ordinary word.
constexpr std::size_t shortest_guarded_value = 8;

// A value with a line break in it can make a chart print a Secret's data as part of some other kind of object.
// What the live side shows openly is left alone: a mask over it would tell that it is also in a Secret.
void mask_secret_data(const Rendering& live, SecretMask& mask) {
  std::string open_text;
  for (const auto& manifest : live.manifests) open_text += to_text(mask_secret(manifest.value()));
  for (const auto& manifest : live.manifests) {
    if (kind_in(manifest.value()) != "Secret") continue;
    for (const char* field : {"data", "stringData"}) {
      for (const auto& [key, value] : text_map_at(manifest.value(), {field})) {
        for (const auto line : split(value, '\n')) {
          const std::string quoted = json_quoted(trim(line));
          const bool is_open = open_text.find(quoted.substr(1, quoted.size() - 2)) != std::string::npos;
          if (trim(line).size() >= shortest_guarded_value && !is_open) mask.add(std::string(trim(line)));
        }
      }
    }
  }
}

bool renders_the_same(const Workspace& workspace, const Json& live, const Json& proposed) {
  return workspace.change == nullptr && value_at(live, {"spec"}) == value_at(proposed, {"spec"}) &&
         qualified_name(live) == qualified_name(proposed);
}

Json& source_at(Json& application, std::size_t index) {
  Json& spec = application["spec"];
  return items_at(spec, {"sources"}).empty() ? spec["source"] : spec["sources"][index];
}

bool differs_only_in_revisions(Json live, Json proposed) {
  if (proposed.is_null()) return true;
  for (Json* side : {&live, &proposed}) {
    for (std::size_t index = 0; index < sources_of(*side).size(); ++index)
      source_at(*side, index).erase("targetRevision");
  }
  return same_when_stored(live["spec"], proposed["spec"]);
}

// The Application at the revisions of its last successful sync, or null if that was of other sources.
Json as_last_synced(Json live) {
  const auto history = items_at(live, {"status", "history"});
  if (history.empty()) return {};
  const Json last = {{"spec", history.back()}};
  std::vector<std::string> revisions = texts_at(last, {"spec", "revisions"});
  if (revisions.empty()) revisions = {text_at(last, {"spec", "revision"})};
  if (sources_of(last).size() != sources_of(live).size() || revisions.size() != sources_of(live).size()) return {};
  for (std::size_t index = 0; index < revisions.size(); ++index) {
    Json& source = source_at(live, index);
    for (const std::string_view key : {"repoURL", "path", "chart"}) {
      if (text_at(source, {key}) != text_at(sources_of(last)[index], {key})) return {};
    }
    if (revisions[index].empty()) return {};
    source["targetRevision"] = revisions[index];
  }
  return live;
}

class SidesRenderer {
 public:
  SidesRenderer(const Context& context, Workspace& workspace, Access access, std::vector<std::string>& warnings)
      : context_(context), workspace_(workspace), access_(access), warnings_(warnings) {}

  // A proposal that differs may be the repair of a live side that does not render.
  Result<Rendering> render_live(const Json& live, const Json& proposed) {
    if (live.is_null()) return Rendering();
    TRY(check_spec(live));
    // Anyone who can create an Application can make it name any repository; Argo CD would then refuse to render it.
    if (context_.render.shared) TRY(check_sources(context_, live));
    start_reach(live);
    auto rendering = render_with(live, Access::update, nullptr);
    if (rendering || renders_the_same(workspace_, live, proposed)) return rendering;
    // A reader is held to what the live side fetches, runs and keeps secret. An older revision tells that well enough
    // only if the reader sets no values, with which a chart can be made to print a newer Secret.
    if (access_ != Access::update && !differs_only_in_revisions(live, proposed)) return rendering;

    const std::string cause = describe(rendering.error());
    if (const Json synced = as_last_synced(live); !synced.is_null()) {
      start_reach(synced);
      if (auto older = render_with(synced, Access::update, nullptr)) {
        warnings_.push_back("the live side does not render, so the revision that was last synced stands for it: " +
                            cause);
        return older;
      }
    }
    if (access_ != Access::update) return rendering;
    TRY(workspace_.time_left());
    warnings_.push_back(fmt::format("the live side does not render, so {}: {}",
                                    proposed.is_null() ? "its objects do not show" : "every object shows as new",
                                    cause));
    return Rendering();
  }

  Result<Rendering> render_proposed(const Json& proposed, const Rendering& live) {
    if (proposed.is_null()) return Rendering();
    if (access_ == Access::update) {
      start_reach(proposed);
    } else {
      reach_->freeze();
      mask_secret_data(live, workspace_.mask);
    }
    reach_->change = workspace_.change;
    return render_with(proposed, access_, &live);
  }

 private:
  void start_reach(const Json& application) {
    const std::string project = summary_of(application).project;
    reach_ = std::make_unique<Reach>(context_.render, project, source_repos_of(context_, project));
  }

  Result<secrets::Resolver> resolver_for(const Application& app) const {
    if (access_ != Access::update) return fail("that needs update access");
    if (!context_.secret_reader || !context_.snapshot) return fail("with --live, that needs --kubeconfig and -p");
    return secrets::Resolver(*context_.secret_reader, secrets::grants_of(app.project, *context_.snapshot),
                             app.destination_namespace);
  }

  Result<Rendering> render_with(const Json& application, Access access, const Rendering* live) {
    const Settings settings = context_.snapshot ? context_.snapshot->settings : Settings();
    const auto make_resolver = [&] { return resolver_for(summary_of(application)); };
    return render({workspace_, *reach_, application, settings, context_.argocd_namespace, make_resolver, warnings_,
                   access, live});
  }

  const Context& context_;
  Workspace& workspace_;
  Access access_;
  std::vector<std::string>& warnings_;
  std::unique_ptr<Reach> reach_;
};

template <typename T>
Result<T> of_side(std::string_view side, const Json& application, Result<T> result) {
  if (result) return result;
  return fail("the {} Application {}: {}", side, qualified_name(application), describe(result.error()));
}

Result<void> check_proposal(const Context& context, const Json& proposed, Access access) {
  if (proposed.is_null()) return {};
  TRY(check_spec(proposed));
  if (access != Access::update) return {};
  TRY(check_sources(context, proposed));
  return check_destination(context, proposed);
}

void collect_children(const Context& context, const ObjectsByIdentity& objects,
                      std::shared_ptr<const Json> ChildApplication::*side, ApplicationPreview& preview) {
  for (const auto& [identity, manifest] : objects) {
    const bool is_set = is_application_set(manifest.value());
    if (!is_set && !is_application(manifest.value())) continue;
    const std::string& namespace_name = identity.namespace_name;
    auto child = (is_set ? complete_application_set : complete_application)(
        manifest.value(), namespace_name.empty() ? context.argocd_namespace : namespace_name);
    if (child) {
      (is_set ? preview.sets : preview.children)[qualified_name(*child)].*side = std::make_shared<const Json>(*child);
    } else {
      preview.report.warnings.push_back("a child Application is not valid: " + describe(child.error()));
      // A generated name is the one fault here that the API server accepts.
      if (side == &ChildApplication::proposed && !name_in(manifest.value()).empty()) {
        preview.report.allows_unchanged = false;
      }
    }
  }
}

Result<void> compare_sides(const Context& context, const Json& live, const Rendering& before, const Json& proposed,
                           const Rendering& after, const SecretMask& mask, ApplicationPreview& preview) {
  const Json& from = live.is_null() ? proposed : live;
  const Json& to = proposed.is_null() ? live : proposed;
  const Application current = located(context, from);
  const Application next = located(context, to);
  RequestBuilder requests{.scopes = context.scopes,
                          .actor = complete_actor(context.actor, Role::controller, context.argocd_namespace),
                          .defaults = context.snapshot ? context.snapshot->defaults : Defaults(),
                          .applies_defaults = !context.as_written};
  for (const Rendering* side : {&before, &after}) {
    for (const auto& manifest : side->manifests) requests.learn(manifest.value());
  }
  const Scopes& scopes = requests.scopes;
  auto& warnings = preview.report.warnings;
  for (const Rendering* side : {&before, &after}) {
    if (!context.snapshot) break;
    for (const auto& manifest : side->manifests) {
      const auto assumed = TRY(assume_scope(manifest.value(), next.project, *context.snapshot, requests.scopes));
      if (assumed) warnings.push_back(*assumed);
    }
  }
  std::vector<std::string> past_warnings;
  const auto old_objects =
      TRY(of_side("live", live, identify(before.manifests, scopes, current.destination_namespace, past_warnings)));
  const auto new_objects =
      TRY(of_side("proposed", proposed, identify(after.manifests, scopes, next.destination_namespace, warnings)));
  collect_children(context, old_objects, &ChildApplication::live, preview);
  collect_children(context, new_objects, &ChildApplication::proposed, preview);

  if (current.cluster != next.cluster)
    warnings.emplace_back("it moves to another cluster, which the diff does not show");

  const IgnoredDifferences ignored(context, to, warnings);
  Verdicts verdicts;
  if (context.snapshot) {
    TRY(check_surroundings(context, next, scopes, warnings));
    const auto writes = TRY(sync_writes(context, {live, old_objects}, {proposed, new_objects}, requests, ignored));
    verdicts = judge_sync(context, live, proposed, writes);
    if (!proposed.is_null()) preview.report.itself = TRY(judge_application(context, live, proposed, requests));
  }
  for (const auto& [identity, verdict] : verdicts) {
    if (verdict.allowed || !respects_ignored_differences(to) || !ignored.names_managers(identity.key())) continue;
    warnings.push_back(describe(identity.key()) +
                       " was judged without managedFieldsManagers, which may keep live values");
  }
  compare({old_objects, new_objects, verdicts, ignored, mask}, preview.report);
  return {};
}

}  // namespace

Result<ApplicationPreview> render_children(const Context& context, Workspace& workspace, const Json& live) {
  ApplicationPreview preview;
  std::vector<std::string> unsaid;
  SidesRenderer renderer(context, workspace, Access::update, unsaid);
  const Rendering rendering = TRY(of_side("live", live, renderer.render_live(live, live)));
  const auto objects = TRY(of_side(
      "live", live, identify(rendering.manifests, context.scopes, summary_of(live).destination_namespace, unsaid)));
  collect_children(context, objects, &ChildApplication::live, preview);
  collect_children(context, objects, &ChildApplication::proposed, preview);
  return preview;
}

kube::ApiResult<ApplicationPreview> preview_application(const Context& context, Workspace& workspace, const Json& live,
                                                        const Json& proposed) {
  ApplicationPreview preview;
  ApplicationReport& report = preview.report;
  const Access access = TRY(choose_access(context, live, proposed, report.warnings));
  report.name = qualified_name(live.is_null() ? proposed : live);
  report.access = name_of(access);
  report.change = live.is_null() ? "add" : (proposed.is_null() ? "remove" : "");
  if (live.is_null()) report.warnings.emplace_back("there is no live Application, so every object is new");
  const Json next = proposed.is_null() ? proposed : apply_allowed_changes(live, proposed, access, report.ignored);
  TRY(of_side("proposed", next, check_proposal(context, next, access)));

  SidesRenderer renderer(context, workspace, access, report.warnings);
  const Rendering before = TRY(of_side("live", live, renderer.render_live(live, next)));
  const bool same = renders_the_same(workspace, live, next);
  const Rendering after = same ? before : TRY(of_side("proposed", next, renderer.render_proposed(next, before)));
  append(report.warnings, after.unnamed);
  if (!after.unnamed.empty()) report.allows_unchanged = false;
  TRY(compare_sides(context, live, before, next, after, workspace.mask, preview));

  std::set<std::string> said;
  std::erase_if(report.warnings, [&](const std::string& warning) { return !said.insert(warning).second; });
  return preview;
}

}  // namespace projectgate::diff
