#include "diff/render/kustomize_options.h"

#include <sstream>

#include "base/text.h"
#include "policy/model/kinds.h"

namespace projectgate::diff {
namespace {

struct BuildOption {
  std::string_view name;
  bool takes_value = false;
  bool widens = false;
};

// None of these runs a program that a repository chooses. A preview runs on files that no one has reviewed yet, and
// beside credentials, so only the operator's flag can add others.
constexpr BuildOption safe_build_options[] = {
    {.name = "--enable-helm", .widens = true},
    {.name = "--load-restrictor", .takes_value = true, .widens = true},
    {.name = "--load_restrictor", .takes_value = true, .widens = true},
    {.name = "--enable-managedby-label"},
    {.name = "--helm-api-versions", .takes_value = true},
    {.name = "--helm-kube-version", .takes_value = true},
    {.name = "--reorder", .takes_value = true},
};

std::vector<std::string> words_in(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

const BuildOption* find_safe_option(std::string_view word) {
  const auto* found = std::ranges::find(safe_build_options, word.substr(0, word.find('=')), &BuildOption::name);
  return found == std::end(safe_build_options) ? nullptr : found;
}

std::vector<std::string> safe_options_in(const std::string& text, bool may_widen, std::vector<std::string>& warnings) {
  const std::vector<std::string> words = words_in(text);
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    const BuildOption* option = find_safe_option(word);
    if (option != nullptr && option->takes_value && !has_text(word, '=')) {
      word += "=" + (++i < words.size() ? words[i] : "");
    }
    if (option != nullptr && (may_widen || !option->widens)) {
      kept.push_back(std::move(word));
    } else if (word.starts_with('-')) {
      // Without its value, which the caller may have no right to read.
      warnings.push_back(fmt::format(
          "kustomize.buildOptions in argocd-cm: {} was left out, since {}; only --kustomize-build-options turns it on",
          word.substr(0, word.find('=')),
          option == nullptr ? "it may run programs" : "the service cannot check all that this kustomization reads"));
    }
  }
  return kept;
}

}  // namespace

void KustomizeSettings::learn(std::span<const Document> documents, const std::string& argocd_namespace) {
  if (argocd_cm) return;
  for (const Document& document : documents) {
    const std::string home = namespace_in(document.value());
    if (is_argocd_cm(document.value()) && (home.empty() || home == argocd_namespace)) {
      argocd_cm = text_map_at(document.value(), {"data"});
    }
  }
}

bool KustomizeSettings::may_run_programs() const {
  return std::ranges::any_of(words_in(flag), [](const std::string& word) {
    return word.starts_with('-') && find_safe_option(word) == nullptr;
  });
}

Result<std::vector<std::string>> build_options(const KustomizeSettings& settings, const std::string& version,
                                               bool may_widen, std::vector<std::string>& warnings) {
  const auto data = settings.argocd_cm.value_or(std::map<std::string, std::string>());
  if (settings.is_from_cluster && !version.empty() && !data.contains("kustomize.path." + version) &&
      !data.contains("kustomize.version." + version)) {
    return fail("kustomize.version: Argo CD has no version {}; add it to argocd-cm as kustomize.path.VERSION",
                json_quoted(version));
  }
  if (!settings.flag.empty()) return words_in(settings.flag);

  const auto general = data.find("kustomize.buildOptions");
  const std::string text = general == data.end() ? "" : general->second;
  if (const auto own = data.find("kustomize.buildOptions." + version);
      own != data.end() && words_in(own->second) != words_in(text)) {
    warnings.push_back(fmt::format(
        "{} in argocd-cm was not used, since Argo CD 3.3 and 3.4 build every version with kustomize.buildOptions; "
        "for an Argo CD that uses it, give --kustomize-build-options",
        own->first));
  }
  return safe_options_in(text, may_widen, warnings);
}

}  // namespace projectgate::diff
