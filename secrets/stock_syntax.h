#pragma once

#include "base/error.h"
#include "base/json/json.h"

namespace projectgate::secrets {

// The Application with each plugin's `envFrom` and `env[].valueFrom` turned into references in `env[].value`, which
// Argo CD's stock CRD accepts. Everything that reads references starts here, so both syntaxes take one path.
Result<Json> with_stock_references(Json application);

}  // namespace projectgate::secrets
