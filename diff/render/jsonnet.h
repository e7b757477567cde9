#pragma once

#include <span>
#include <string>
#include <vector>

#include "diff/render/jsonnet_imports.h"
#include "diff/render/renderers.h"

// The .jsonnet files of a directory source, by the `jsonnet` program.
namespace projectgate::diff {

// Follows the imports of `files`, which are in `folder`, and of the source's variables that are code.
Result<ImportWalk> walk_imports(const Json& source, const Variables& variables, const fs::path& root,
                                const fs::path& folder, std::span<const std::string> files);

// Checks what `files` import against the checkout and the caller's access, and notes it in `job.jsonnet`.
// Gives the command to which run_jsonnet() adds one of them.
Result<std::vector<std::string>> prepare_jsonnet(const SourceJob& job, std::span<const std::string> files);

Result<std::vector<Document>> run_jsonnet(const SourceJob& job, std::vector<std::string> command,
                                          const std::string& file);

}  // namespace projectgate::diff
