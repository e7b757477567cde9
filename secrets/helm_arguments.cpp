#include "secrets/helm_arguments.h"

#include <filesystem>

#include "base/json/json_view.h"
#include "base/process/process.h"
#include "base/text.h"
#include "secrets/application_references.h"

namespace projectgate::secrets {
namespace {

constexpr std::string_view helm_value_files = "helm-value-files";

Result<void> add_helm_parameter(std::string_view name, std::string_view value, const KeyResolver& resolve,
                                HelmArguments& helm) {
  // To helm, `a=/any/file,b` would be two parameters, and the first would read that file.
  if (name.empty() || name.find_first_of("=,") != std::string_view::npos || name.ends_with('\\')) {
    return fail("a parameter's name must not be empty, hold = or a comma, or end in a backslash");
  }
  if (!looks_like_reference(value)) {
    helm.arguments.push_back(fmt::format("--set={}={}", name, escape_commas(value)));
    return {};
  }
  const std::optional<std::string> resolved = TRY(resolve(value));
  if (!resolved) return {};
  Descriptor memory = TRY(memory_file(*resolved, true));
  helm.arguments.push_back(fmt::format("--set-file={}=/dev/fd/{}", name, memory.get()));
  helm.values.push_back(std::move(memory));
  return {};
}

Result<void> add_helm_value_file(std::string_view file, HelmArguments& helm) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const std::string inside = fs::canonical(file, missing).lexically_relative(fs::current_path()).string();
  // helm splits this flag as CSV.
  if (missing || inside.starts_with("..") || inside.find_first_of(",\"\n") != std::string::npos) {
    return fail("there is no such file in the Application's path");
  }
  helm.arguments.push_back("--values=./" + inside);
  return {};
}

}  // namespace

std::string escape_commas(std::string_view value) {
  if (value.starts_with('{') && value.ends_with('}')) return std::string(value);
  std::string escaped;
  for (const char letter : value) {
    if (letter == ',' && !escaped.ends_with('\\')) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

Result<HelmArguments> helm_arguments(std::string_view parameters_json, const KeyResolver& resolve) {
  HelmArguments helm;
  const JsonView parameters = TRY(JsonView::parse(parameters_json.empty() ? "null" : parameters_json));
  for (const JsonView& parameter : parameters.items()) {
    const std::string_view name = parameter["name"].text();
    const auto blame = [&](std::string_view item, const Error& error) {
      return fail("plugin.parameters[{}][{}]: {}", name, shortened(item, 100), error.message);
    };
    if (name == helm_parameters && !parameter["array"].is_array() && !parameter["string"].is_string()) {
      for (const auto& [key, value] : parameter["map"].members()) {
        if (auto added = add_helm_parameter(key, value.text(), resolve, helm); !added) return blame(key, added.error());
      }
    } else if (name == helm_value_files && !parameter["map"].is_object() && !parameter["string"].is_string()) {
      for (const JsonView& file : parameter["array"].items()) {
        if (auto added = add_helm_value_file(file.text(), helm); !added) return blame(file.text(), added.error());
      }
    } else {
      return fail("plugin.parameters[{}]: the Helm plugin takes only the map {} and the array {}", shortened(name, 100),
                  helm_parameters, helm_value_files);
    }
  }
  return helm;
}

}  // namespace projectgate::secrets
