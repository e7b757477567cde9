#pragma once

#include <atomic>
#include <vector>

#include "base/quota.h"
#include "https/channel.h"
#include "https/connections.h"
#include "https/server.h"

namespace projectgate::https {

// What the connections of one server share.
struct Site {
  ServerOptions options;
  std::vector<Route> routes = {};
  Quota requests{options.request_limit};
  Quota bodies{std::max(options.bodies_limit, options.body_limit)};
  std::atomic<bool> keep_alive = true;
};

// Answers requests until either side ends the connection.
void exchange_requests(Site& site, Connections::Connection& connection, Channel& channel);

}  // namespace projectgate::https
