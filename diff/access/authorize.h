#pragma once

#include "diff/access/allow_list.h"
#include "diff/context.h"

// What a caller may preview. Throughout, a null `live` is a new Application, and a null `proposed` a removed one.
namespace projectgate::diff {

// Status 403, in the same words whether or not the Application exists.
tl::unexpected<kube::ApiError> permission_denied(const Application& application);

// Fails with permission_denied() if the caller may see nothing.
kube::ApiResult<Access> choose_access(const Context& context, const Json& live, const Json& proposed,
                                      std::vector<std::string>& warnings);

// What located() gives for a server or a name that is not known.
constexpr const char* unknown_half = "unknown";

// With both the server and the name of its cluster, if Argo CD knows them: a project may list either.
Application located(const Context& context, const Json& application);

// The project's `sourceRepos`, and the repositories that are scoped to it.
std::vector<std::string> source_repos_of(const Context& context, const std::string& project);

// Whether Argo CD would render this Application at all: its project must admit its namespace and its repositories.
Result<void> check_sources(const Context& context, const Json& application);
Result<void> check_destination(const Context& context, const Json& application);

}  // namespace projectgate::diff
