#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "lua/scripts/script.h"
#include "plans/argocd_api.h"
#include "webhook/source.h"

namespace projectgate::webhook {

struct ServiceOptions {
  std::string listen;
  std::string ops_listen;
  std::string tls_cert;  // with tls_key, or neither
  std::string tls_key;
  GateOptions gate;
  plans::ArgoCdAccess argocd;       // without a URL there are no plans
  lua::Libraries action_libraries;  // without any, no actions are run
  std::size_t workers = 0;
  std::chrono::milliseconds catch_up{0};  // see Gate
  std::chrono::milliseconds shutdown_delay{0};
};

using StartSource = std::function<Result<std::unique_ptr<Source>>(const SourceContext&)>;

// Runs the webhook until SIGTERM or SIGINT, and then drains it.
Result<void> serve(const ServiceOptions& options, const StartSource& start_source);

}  // namespace projectgate::webhook
