#pragma once

#include <memory>
#include <string>
#include <vector>

#include "webhook/source.h"

namespace projectgate::webhook {

// Publishes the snapshot of files and folders, and a new one whenever they change and are still good. The files of
// `inventory_paths` stand for the cluster's objects. Without any, a rule that reads those is an error.
Result<std::unique_ptr<Source>> start_file_source(const std::vector<std::string>& paths,
                                                  const std::vector<std::string>& inventory_paths,
                                                  const SourceContext& context);

}  // namespace projectgate::webhook
