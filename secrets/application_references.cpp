#include "secrets/application_references.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "secrets/grants.h"
#include "secrets/stock_syntax.h"

namespace projectgate::secrets {
namespace {

class ReferenceCollector {
 public:
  ReferenceCollector(const Json& application, const std::string& argocd_namespace)
      : destination_(text_at(application, {"spec", "destination", "namespace"})) {
    const std::string home = namespace_in(application);
    variables_ = {{"ARGOCD_APP_NAME", instance_name(home, name_in(application), argocd_namespace)},
                  {"ARGOCD_APP_NAMESPACE", destination_},
                  {"ARGOCD_APP_PROJECT_NAME", text_at(application, {"spec", "project"})}};
  }

  Result<void> add_source(const Json& source, const std::string& path) {
    for (const Json& entry : items_at(source, {"plugin", "env"})) {
      TRY(add(substituted(text_at(entry, {"value"})),
              fmt::format("{}.plugin.env[{}]", path, text_at(entry, {"name"}))));
    }
    for (const Json& parameter : items_at(source, {"plugin", "parameters"})) {
      if (text_at(parameter, {"name"}) != helm_parameters) continue;
      for (const auto& [key, value] : text_map_at(parameter, {"map"})) {
        TRY(add(value, fmt::format("{}.plugin.parameters[{}].map[{}]", path, helm_parameters, key)));
      }
    }
    return {};
  }

  std::vector<FieldReference> take() { return std::move(references_); }

 private:
  Result<void> add(const std::string& value, const std::string& field) {
    if (!looks_like_reference(value)) return {};
    Result<Reference> reference = parse_reference(value, destination_);
    if (!reference) return fail("{}: {}", shortened(field, 200), reference.error().message);
    references_.push_back({shortened(field, 200), std::move(*reference)});
    return {};
  }

  // As Argo CD will before the plugin sees it. A variable that the Application alone does not fix stays as it is,
  // and makes the reference malformed.
  std::string substituted(std::string_view value) const {
    std::string result;
    for (std::size_t dollar = value.find('$'); dollar != std::string_view::npos; dollar = value.find('$')) {
      const bool braced = value.substr(dollar + 1).starts_with('{');
      const std::size_t start = dollar + (braced ? 2 : 1);
      std::size_t end = start;
      while (end < value.size() && (is_alphanumeric(value[end]) || value[end] == '_')) ++end;
      const auto known = variables_.find(value.substr(start, end - start));
      const bool replaced = known != variables_.end() && (!braced || value.substr(end).starts_with('}'));
      result.append(value.substr(0, replaced ? dollar : end)).append(replaced ? known->second : "");
      value.remove_prefix(end + (replaced && braced ? 1 : 0));
    }
    return result.append(value);
  }

  std::string destination_;
  std::map<std::string_view, std::string> variables_;
  std::vector<FieldReference> references_;
};

}  // namespace

Result<std::vector<FieldReference>> references_of(const Json& application, const std::string& argocd_namespace) {
  const Json stock = TRY(with_stock_references({{"spec", value_at(application, {"spec"})}}));
  ReferenceCollector collector(application, argocd_namespace);
  TRY(collector.add_source(value_at(stock, {"spec", "source"}), "spec.source"));
  TRY(collector.add_source(value_at(stock, {"spec", "sourceHydrator", "drySource"}), "spec.sourceHydrator.drySource"));
  std::size_t index = 0;
  for (const Json& source : items_at(stock, {"spec", "sources"})) {
    TRY(collector.add_source(source, fmt::format("spec.sources[{}]", index++)));
  }
  return collector.take();
}

Result<void> authorise_application(const Json& application, const Snapshot& snapshot) {
  const std::vector<FieldReference> references = TRY(references_of(application, snapshot.options.argocd_namespace));
  if (references.empty()) return {};
  const Grants grants = grants_of(text_at(application, {"spec", "project"}), snapshot);
  for (const auto& [field, reference] : references) {
    if (reference.kind == "Secret" && field.starts_with("spec.sourceHydrator")) {
      return fail("{}: the hydrator would commit the Secret's value to Git; use spec.source instead", field);
    }
    if (const Result<void> granted = authorise(reference, grants); !granted) {
      return fail("{}: {}", field, granted.error().message);
    }
  }
  return {};
}

}  // namespace projectgate::secrets
