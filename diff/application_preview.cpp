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

class SidesRenderer {
 public:
  SidesRenderer(const Context& context, Workspace& workspace, Access access, std::vector<std::string>& warnings)
      : context_(context), workspace_(workspace), access_(access), warnings_(warnings) {}

  Result<Rendering> render_live(const Json& live) {
    if (live.is_null()) return Rendering();
    TRY(check_spec(live));
    // Anyone who can create an Application can make it name any repository; Argo CD would then refuse to render it.
    if (context_.render.shared) TRY(check_sources(context_, live));
    start_reach(live);
    return render_with(live, Access::update, nullptr);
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
  const bool moved = current.project != next.project || current.cluster != next.cluster;

  std::optional<Surroundings> new_surroundings;
  std::optional<Surroundings> old_surroundings;
  if (context.snapshot) {
    TRY(check_surroundings(context, next, scopes, warnings));
    const Side old_side{from, old_objects};
    const Side new_side{to, new_objects};
    new_surroundings = TRY(Surroundings::after_sync(context, old_side, new_side, requests));
    if (!moved && rules_read_surroundings(context, next)) {
      old_surroundings = TRY(Surroundings::after_sync(context, new_side, old_side, requests));
    }
    if (!proposed.is_null()) preview.report.itself = TRY(judge_application(context, live, proposed, requests));
  }
  return compare({.live = old_objects,
                  .proposed = new_objects,
                  .requests = std::move(requests),
                  .after = new_surroundings ? &*new_surroundings : nullptr,
                  .before = old_surroundings ? &*old_surroundings : nullptr,
                  .moved = moved,
                  .mask = mask},
                 preview.report);
}

}  // namespace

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
  const Rendering before = TRY(of_side("live", live, renderer.render_live(live)));
  const bool same = workspace.change == nullptr && value_at(live, {"spec"}) == value_at(next, {"spec"}) &&
                    qualified_name(live) == qualified_name(next);
  const Rendering after = same ? before : TRY(of_side("proposed", next, renderer.render_proposed(next, before)));
  append(report.warnings, after.unnamed);
  if (!after.unnamed.empty()) report.allows_unchanged = false;
  TRY(compare_sides(context, live, before, next, after, workspace.mask, preview));

  std::set<std::string> said;
  std::erase_if(report.warnings, [&](const std::string& warning) { return !said.insert(warning).second; });
  return preview;
}

}  // namespace projectgate::diff
