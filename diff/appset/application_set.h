#pragma once

#include <functional>
#include <string>
#include <vector>

#include "diff/context.h"
#include "diff/fetch/reach.h"
#include "diff/workspace.h"

// Expands an ApplicationSet into the Applications that Argo CD's controller would make of it. Nothing here asks what
// the caller may see. A call uses its Workspace as a render does, and keeps no other state. Expand before you
// render from the same Workspace: helm and plugins can leave files in a checkout.
namespace projectgate::diff {

bool is_application_set(const Json& object);

// What a git generator reads, as it is written.
struct GeneratorRepository {
  std::string url;
  std::string revision;
  // The URL or the revision holds a template, so it may stand for any. The Redirect gets the real ones.
  bool is_templated = false;

  bool operator==(const GeneratorRepository&) const = default;
};

// Of the git generators at any depth, each once. Runs nothing. The template's sources are not among them.
std::vector<GeneratorRepository> generator_repositories(const Json& application_set);

// The revision that a git generator is to read in place of `revision`, which may be "" or "HEAD". An error ends the
// expansion before anything is fetched from `url`.
using Redirect = std::function<Result<std::string>(const std::string& url, const std::string& revision)>;

struct GeneratedApplications {
  // As complete_application() gives them, each name once. Their sources are as the template says: not redirected.
  std::vector<Json> applications;
  std::vector<std::string> warnings;
};

// Fails as a whole, naming the field but not the ApplicationSet. An empty `redirect` changes no revision.
//
// Git generators fetch through `reach`, or without one through a new generator_reach(). For a caller who may not
// change the ApplicationSet, expand the live one, freeze that Reach, and give it again for the proposed one.
Result<GeneratedApplications> generate_applications(const Context& context, Workspace& workspace,
                                                    const Json& application_set, const Redirect& redirect = {},
                                                    Reach* reach = nullptr);

// Whether the change may alter what one of the git generators finds. For a set that cannot be expanded as a whole.
bool git_generators_differ(const Context& context, Workspace& workspace, const Json& application_set,
                           const RevisionChange& change);

// That of the template's project or, if the project is itself a template, of no project.
Reach generator_reach(const Context& context, const Json& application_set);

}  // namespace projectgate::diff
