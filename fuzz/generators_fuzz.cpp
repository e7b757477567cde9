// Any ApplicationSet is refused or expanded, within the limit, into Applications of different names.
#include <nlohmann/json.hpp>

#include <cstdint>
#include <cstdlib>
#include <set>

#include "diff/appset/application_set.h"
#include "diff/appset/parameters.h"

// Without helm and git, nothing is fetched, and a Go template gets only as far as its rewriting.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  return setenv("PATH", "/nonexistent", 1);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const auto input = parse_json({reinterpret_cast<const char*>(data), size});
  if (!input) return 0;
  const Json& set = value_at(*input, {"set"});
  diff::generator_repositories(set);

  diff::RenderOptions options;
  options.cache = std::filesystem::temp_directory_path() / "projectgate-generators-fuzz";
  diff::Context context;
  for (const Json& secret : items_at(*input, {"clusters"}))
    context.generators.live.push_back(make_document(secret, {}));
  auto workspace = diff::Workspace::open(options).value();
  const auto no_git = [](const std::string&, const std::string&) -> Result<std::string> { return fail("no git"); };
  const auto made = diff::generate_applications(context, workspace, set, no_git);
  if (!made) return 0;
  std::set<std::string> names;
  for (const Json& application : made->applications) names.insert(name_in(application));
  if (names.size() != made->applications.size() || names.size() > diff::parameter_set_limit) std::abort();
  return 0;
}
