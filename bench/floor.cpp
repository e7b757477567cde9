// bench_floor ADDRESS CERT KEY: projectgate's HTTPS server with a handler that does nothing.
#include "base/process/stop_signal.h"
#include "https/certificate_files.h"

namespace projectgate::https {
namespace {

Result<void> serve_floor(const std::string& address, const std::string& chain, const std::string& key) {
  catch_stop_signals();
  const auto server = TRY(Server::bind({.address = address}));
  const auto watch = TRY(serve_certificate_files(*server, chain, key));
  server->start({{"POST", "/validate", [](const Request&) { return Response{.body = R"({"allowed":true})"}; }}});
  wait_for_stop_signal();
  return {};
}

}  // namespace
}  // namespace projectgate::https

int main(int argc, char** argv) {
  const auto served = argc == 4 ? projectgate::https::serve_floor(argv[1], argv[2], argv[3])
                                : projectgate::fail("usage: bench_floor ADDRESS CERT KEY");
  if (!served) fmt::print(stderr, "{}\n", describe(served.error()));
  return served ? 0 : 2;
}
