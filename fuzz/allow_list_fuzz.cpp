#include <nlohmann/json.hpp>

#include <cstdint>
#include <cstdlib>

#include "diff/access/allow_list.h"
#include "diff/application_fields.h"
#include "diff/fetch/repository.h"
#include "diff/fetch/semver.h"
#include "diff/render/variables.h"

using namespace projectgate;

// Whatever a read-only caller of the diff service proposes, the project and each source's place stay the live ones.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = parse_json({reinterpret_cast<const char*>(data), size});
  if (!input) return 0;
  const auto live = diff::complete_application(value_at(*input, {"live"}), "argocd");
  const auto proposed = diff::complete_application(value_at(*input, {"proposed"}), "argocd");
  if (!live || !proposed || !diff::check_spec(*live)) return 0;

  std::vector<std::string> ignored;
  const Json merged = diff::apply_allowed_changes(*live, *proposed, diff::Access::get, ignored);
  const auto before = diff::sources_of(*live);
  const auto after = diff::sources_of(merged);
  if (diff::summary_of(merged).project != diff::summary_of(*live).project || before.size() != after.size())
    std::abort();
  for (std::size_t index = 0; index < after.size(); ++index) {
    for (const char* key : {"repoURL", "path", "chart", "ref"}) {
      if (value_at(before[index], {key}) != value_at(after[index], {key})) std::abort();
    }
    if (texts_at(before[index], {"helm", "valueFiles"}) != texts_at(after[index], {"helm", "valueFiles"})) std::abort();
  }

  for (const auto& source : diff::sources_of(*proposed)) {
    const std::string url = text_at(source, {"repoURL"});
    if (diff::check_url(url)) diff::KnownRepositories{.templates = {{url}}}.find(url, "team");
    diff::highest_in_range(text_at(source, {"targetRevision"}), texts_at(*input, {"tags"}));
    diff::substitute(text_at(source, {"path"}), {{"NAME", url}});
  }
  return 0;
}
