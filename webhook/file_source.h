#pragma once

#include <memory>
#include <string>
#include <vector>

#include "webhook/source.h"

namespace projectgate::webhook {

// Publishes the snapshot of files and folders, and a new one whenever they change and are still good.
Result<std::unique_ptr<Source>> start_file_source(const std::vector<std::string>& paths, const SourceContext& context);

}  // namespace projectgate::webhook
