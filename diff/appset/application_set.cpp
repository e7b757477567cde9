#include "diff/appset/application_set.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/access/authorize.h"
#include "diff/application_fields.h"
#include "diff/appset/generators.h"
#include "diff/appset/set_fields.h"
#include "diff/appset/template_patch.h"
#include "diff/fetch/revision_change.h"

namespace projectgate::diff {
namespace {

// Gives a generator's own template what it leaves empty.
void inherit_template(Json& own, const Json& base) {
  if (own.is_object() && base.is_object()) {
    for (const auto& [key, value] : members_of(base)) {
      if (key != "valuesObject" || value_at(own, {key}).is_null()) inherit_template(own[key], value);
    }
  } else if (own.empty() || (own.is_string() && text_at(own, {}).empty()) || own == false || own == 0) {
    own = base;
  }
}

// The fields of a template that reach an Application.
Json application_template(const Json& spec, const Json& generator) {
  Json merged = value_at(generator, {"template"});
  inherit_template(merged, value_at(spec, {"template"}));
  Json application = {{"metadata", Json::object()}, {"spec", value_at(merged, {"spec"})}};
  for (const char* key : {"name", "labels", "annotations", "finalizers"}) {
    if (const Json& value = value_at(merged, {"metadata", key}); !value.empty()) application["metadata"][key] = value;
  }
  return application;
}

class SetExpansion {
 public:
  SetExpansion(const Context& context, Workspace& workspace, Reach& reach, const Redirect& redirect, const Json& set,
               Templates templates)
      : context_(context),
        redirect_(redirect),
        set_(set),
        spec_(value_at(set, {"spec"})),
        templates_(std::move(templates)),
        generators_(context, workspace, reach, redirect, templates_, warnings_) {}

  Result<GeneratedApplications> run() {
    std::size_t index = 0;
    for (const Json& written : items_at(spec_, {"generators"})) {
      const std::string path = fmt::format("spec.generators[{}]", index++);
      for (const auto& kind : generator_kinds(written)) {
        TRY(generate({{kind, written[kind]}, {"selector", value_at(written, {"selector"})}}, kind, path));
      }
    }
    TRY(fill_batches());
    for (const auto& function : templates_.varying_functions()) {
      warnings_.insert(fmt::format("a template calls {}, so Argo CD's result will differ from this one", function));
    }
    return GeneratedApplications{std::move(applications_), {warnings_.begin(), warnings_.end()}};
  }

 private:
  // What one generator made. `fields` holds its "template", and the "templatePatch" if there is one.
  struct Batch {
    std::string path;
    Json fields;
    ParameterSets sets;
  };

  Result<void> generate(Json entry, const std::string& kind, const std::string& path) {
    std::string foreign;
    for_each_generator(entry, [&](const std::string& child, Json&) {
      if (needs_argocd(child)) foreign = child;
    });
    if (!foreign.empty()) {
      return at_field(fmt::format("{}: only Argo CD can run the {} generator", path, foreign),
                      ask_argocd(std::move(entry), path));
    }
    ParameterSets sets = TRY(generators_.run(entry, path));
    Batch batch = {path, Json::object(), std::move(sets)};
    for (const Json& set : batch.sets) TRY(at_field("spec.generators", tally_.add(set)));
    batch.fields["template"] = application_template(spec_, entry[kind]);
    batch.fields["templatePatch"] = value_at(spec_, {"templatePatch"});
    TRY(at_field("spec.template", tally_.add(0, weight_of(batch.fields))));
    batches_.push_back(std::move(batch));
    return {};
  }

  Result<void> ask_argocd(Json entry, const std::string& path) {
    if (!context_.generators.ask_argocd) return fail("preview through the diff service, with an Argo CD token");
    if (has_text(text_at(spec_, {"template", "spec", "project"}), "{{")) {
      return fail("its API refuses a template in spec.template.spec.project");
    }
    std::vector<Json*> gits;
    for_each_generator(entry, [&](const std::string& kind, Json& generator) {
      if (kind == "git") gits.push_back(&generator);
    });
    for (Json* git : gits) {
      const std::string url = text_at(*git, {"repoURL"});
      const std::string revision = text_at(*git, {"revision"});
      if (has_text(url + revision, "{{")) {
        warnings_.insert(path +
                         ": Argo CD ran a git generator with a templated repoURL or revision, without this change");
      } else if (redirect_) {
        (*git)["revision"] = TRY(redirect_(url, revision));
      }
    }
    Json asked = {{"metadata", {{"name", name_in(set_)}, {"namespace", namespace_name()}}}, {"spec", spec_}};
    // Otherwise Argo CD resolves a branch from its cache, which may be older than the pull request.
    asked["metadata"]["annotations"]["argocd.argoproj.io/application-set-refresh"] = "true";
    asked["spec"]["generators"] = Json::array({entry});
    const Json answer = TRY(context_.generators.ask_argocd(asked));
    for (Json application : items_at(answer, {})) {
      TRY(tally_.add(application));
      if (!application.is_object() || !check_generated(application)) return fail("its answer holds no Applications");
      application.erase("status");
      TRY(add(std::move(application), path));
    }
    return {};
  }

  Result<void> fill_batches() {
    // Argo CD leaves the template as it is written for an empty parameter set, but still fills the patch.
    const Json only_patch = {{"templatePatch", value_at(spec_, {"templatePatch"})}};
    std::vector<Filling> fillings;
    for (const Batch& batch : batches_) {
      for (const Json& set : batch.sets) fillings.push_back({set.empty() ? &only_patch : &batch.fields, &set});
    }
    std::vector<Json> filled = TRY(templates_.fill(fillings, "spec"));
    auto fields = filled.begin();
    for (const Batch& batch : batches_) {
      for (std::size_t i = 0; i < batch.sets.size(); ++i, ++fields) {
        const std::string origin = fmt::format("parameter set {} of {}", i + 1, batch.path);
        Json application = batch.sets[i].empty() ? batch.fields["template"] : with_finalizer((*fields)["template"]);
        TRY(at_field("spec.templatePatch, with " + origin,
                     apply_template_patch(application, text_at(*fields, {"templatePatch"}))));
        TRY(add(std::move(application), origin));
      }
    }
    return {};
  }

  Json with_finalizer(Json application) const {
    if (!true_at(spec_, {"syncPolicy", "preserveResourcesOnDeletion"}) &&
        items_at(application, {"metadata", "finalizers"}).empty()) {
      application["metadata"]["finalizers"] = Json::array({"resources-finalizer.argocd.argoproj.io"});
    }
    return application;
  }

  std::string namespace_name() const {
    return namespace_in(set_).empty() ? context_.argocd_namespace : namespace_in(set_);
  }

  Result<void> add(Json application, const std::string& origin) {
    application["apiVersion"] = "argoproj.io/v1alpha1";
    application["kind"] = "Application";
    application["metadata"]["namespace"] = namespace_name();
    auto complete = complete_application(application, namespace_name());
    if (!complete) {
      // The message goes on to quote the value, which may come from a file.
      const std::string& message = complete.error().message;
      return fail("{}: {} is not a Kubernetes name; check the parameters that it uses, or normalize them", origin,
                  message.substr(0, message.find(':')));
    }
    const auto [first, is_new] = origin_by_name_.emplace(name_in(*complete), origin);
    if (!is_new) {
      return fail("{} and {} both make the Application {}; give spec.template.metadata.name a parameter that differs",
                  first->second, origin, first->first);
    }
    applications_.push_back(std::move(*complete));
    return {};
  }

  const Context& context_;
  const Redirect& redirect_;
  const Json& set_;
  const Json& spec_;
  std::set<std::string> warnings_;
  Templates templates_;
  Generators generators_;
  Tally tally_;
  std::vector<Batch> batches_;
  std::vector<Json> applications_;
  std::map<std::string, std::string> origin_by_name_;
};

}  // namespace

bool is_application_set(const Json& object) {
  return kind_in(object) == "ApplicationSet" && api_version_in(object).starts_with("argoproj.io/");
}

std::vector<GeneratorRepository> generator_repositories(const Json& application_set) {
  std::vector<GeneratorRepository> repositories;
  for (Json entry : items_at(application_set, {"spec", "generators"})) {
    for_each_generator(entry, [&](const std::string& kind, Json& generator) {
      GeneratorRepository read = {text_at(generator, {"repoURL"}), text_at(generator, {"revision"})};
      read.is_templated = has_text(read.url, "{{") || has_text(read.revision, "{{");
      if (kind == "git" && !contains(repositories, read)) repositories.push_back(std::move(read));
    });
  }
  return repositories;
}

Reach generator_reach(const Context& context, const Json& application_set) {
  std::string project = text_at(application_set, {"spec", "template", "spec", "project"});
  if (!has_text(project, "{{")) return {context.render, project, source_repos_of(context, project)};
  // As in Argo CD, its generators then get the credentials that belong to no project.
  std::vector<std::string> urls = source_repos_of(context, "");
  for (const GeneratorRepository& read : generator_repositories(application_set)) {
    if (read.url.find_first_of("*?[{!") == std::string::npos) urls.push_back(read.url);
  }
  return {context.render, "", std::move(urls)};
}

bool git_generators_differ(const Context& context, Workspace& workspace, const Json& application_set,
                           const RevisionChange& change) {
  auto templates = check_application_set(application_set).and_then([&] {
    return Templates::of(value_at(application_set, {"spec"}), workspace);
  });
  if (!templates) return true;
  Reach reach = generator_reach(context, application_set);
  const auto found_by = [&](const Json& generator) {
    std::set<std::string> unsaid;
    const Redirect as_written;
    const auto sets =
        Generators(context, workspace, reach, as_written, *templates, unsaid).run({{"git", generator}}, "");
    return sets ? std::optional(*sets) : std::nullopt;
  };
  const auto differs = [&](Json generator) {
    for (const char* key : {"values", "template"}) generator.erase(key);
    if (has_text(to_text(generator), "{{")) return true;
    const Json source = {{"repoURL", generator["repoURL"]}, {"targetRevision", generator["revision"]}};
    if (!change.moves(workspace, reach, source).value_or(true)) return false;
    const auto before = found_by(generator);
    generator["revision"] = change.revision;
    return !before || before != found_by(generator);
  };
  bool any = false;
  try {
    for (Json entry : items_at(application_set, {"spec", "generators"})) {
      for_each_generator(entry,
                         [&](const std::string& kind, Json& each) { any = any || (kind == "git" && differs(each)); });
    }
  } catch (const fs::filesystem_error&) {
    return true;
  }
  return any;
}

Result<GeneratedApplications> generate_applications(const Context& context, Workspace& workspace,
                                                    const Json& application_set, const Redirect& redirect,
                                                    Reach* reach) {
  if (!is_application_set(application_set))
    return fail("expected kind ApplicationSet, of apiVersion argoproj.io/v1alpha1");
  TRY(check_application_set(application_set));
  Templates templates = TRY(Templates::of(value_at(application_set, {"spec"}), workspace));
  Reach own_reach = generator_reach(context, application_set);
  try {
    return SetExpansion(context, workspace, reach != nullptr ? *reach : own_reach, redirect, application_set,
                        std::move(templates))
        .run();
  } catch (const fs::filesystem_error& error) {
    return fail("cannot read or write a temporary file: {}", error.code().message());
  } catch (const Json::exception&) {
    return fail("a template in a key gives a field the wrong type; keep templates out of the names of fields");
  }
}

}  // namespace projectgate::diff
