#pragma once

#include <span>
#include <string>
#include <vector>

#include "suggest/sample.h"

namespace projectgate::suggest {

// The documents of -p, with a stand-in for the AppProject if they hold none. It is named `project`, or else as the
// one project of their Applications.
Result<std::vector<Document>> with_app_project(std::vector<Document> documents, std::string project);

// `setup` is what -p holds, and `snapshot` is of that. There is one request for each manifest, in order.
// Fails if Argo CD would apply none of them.
Result<Sample> sample_of_manifests(const std::string& project, std::vector<Document> setup, const Snapshot& snapshot,
                                   std::span<const Document> manifests, std::span<const Request> requests);

}  // namespace projectgate::suggest
