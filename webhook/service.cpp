#include "webhook/service.h"

#include <atomic>

#include "base/log.h"
#include "base/process/stop_signal.h"
#include "certs/x509.h"
#include "https/certificate_files.h"
#include "https/listener.h"
#include "webhook/action_button.h"
#include "webhook/gate.h"
#include "webhook/policy_gate.h"
#include "webhook/sync_gate.h"

namespace projectgate::webhook {
namespace {

class Service {
 public:
  Service(const ServiceOptions& options, std::unique_ptr<https::Server> server, std::unique_ptr<https::Server> ops)
      : options_(options), server_(std::move(server)), ops_(std::move(ops)) {}

  // Handlers use the source, and the source uses the server.
  ~Service() {
    server_->stop();
    ops_->stop();
  }

  Result<void> start(const StartSource& start_source) {
    ops_->start(https::ops_routes([this] { return why_not_ready(); }, [this] { return metrics_.scrape(readings()); }));

    SourceContext context = {options_.gate, engine_, snapshots_, nullptr};
    if (options_.tls_cert.empty()) {
      context.set_certificate = [this](https::Certificate next) { server_->set_certificate(std::move(next)); };
    } else {
      certificate_watch_ = TRY(https::serve_certificate_files(*server_, options_.tls_cert, options_.tls_key));
    }
    source_ = TRY(start_source(context));
    if (!certificate_watch_ && !source_->provides_certificate()) {
      const std::string own_host = TRY(https::parse_listen_address(server_->address())).host;
      const certs::KeyPair pair =
          TRY(certs::self_signed(std::vector<std::string>{"localhost", "127.0.0.1", "::1", own_host}));
      server_->set_certificate(TRY(https::Certificate::from_pem(pair.certificate, pair.key)));
      log_warning("serving a self-signed certificate; an API server needs --tls-cert and --tls-key");
    }

    server_->start(start_gates());
    phase_ = Phase::serving;
    log_info("listening", {{"address", server_->address()}, {"ops_address", ops_->address()}});
    return {};
  }

  // A Service goes on sending connections for a moment after its pod was told to end.
  void wind_down() {
    log_info("shutting down");
    phase_ = Phase::stopping;
    server_->end_keep_alive();
    wait_for_stop_signal(options_.shutdown_delay);
  }

 private:
  enum class Phase : std::uint8_t { starting, serving, stopping };

  std::vector<https::Route> start_gates() {
    policy_gate_ = std::make_unique<PolicyGate>(snapshots_, metrics_, source_->cluster(), options_.catch_up);
    std::vector<https::Route> routes = {{"POST", "/validate-policy", [this](const https::Request& request) {
                                           return policy_gate_->validate(request.body());
                                         }}};
    if (!options_.argocd.url.empty()) {
      sync_gate_ = std::make_unique<SyncGate>(snapshots_, metrics_,
                                              SyncGateOptions{options_.argocd, source_->cluster(), options_.catch_up});
      routes.push_back(
          {"POST", "/validate-sync", [this](const https::Request& request) { return sync_gate_->validate(request); }});
    }
    if (!options_.action_libraries.empty()) {
      action_button_ = std::make_unique<ActionButton>(
          snapshots_, metrics_, source_->lookup(), [this] { return source_->read_actions(); },
          options_.action_libraries);
      routes.push_back({"POST", "/mutate-action",
                        [this](const https::Request& request) { return action_button_->mutate(request.body()); }});
    }
    gate_ = std::make_unique<Gate>(snapshots_, metrics_, source_->lookup(),
                                   sync_gate_ ? &sync_gate_->kept_plans() : nullptr, options_.catch_up, probes_,
                                   source_->bypass_watch());
    routes.push_back(
        {"POST", "/validate", [this](const https::Request& request) { return gate_->validate(request.body()); }});
    return routes;
  }

  std::string why_not_ready() const {
    if (phase_ == Phase::stopping) return "shutting down";
    if (phase_ == Phase::starting || !snapshots_.current()) return "the policies are not loaded yet";
    const auto certificate = server_->certificate();
    if (!certificate) return "there is no certificate yet";
    const Timestamp now = std::chrono::system_clock::now();
    if (now > certificate->not_after())
      return "the certificate expired at " + format_timestamp(certificate->not_after());
    if (now < certificate->not_before()) {
      return "the certificate is not valid before " + format_timestamp(certificate->not_before());
    }
    return "";
  }

  Readings readings() const {
    Readings now = {.snapshot = snapshots_.current(), .worker_restarts = engine_->worker_restarts()};
    now.is_ready = why_not_ready().empty();
    if (phase_ != Phase::starting) now.last_sync = source_->last_sync();
    if (phase_ != Phase::starting && source_->bypass_watch() != nullptr) {
      now.unreviewed_syncs = source_->bypass_watch()->unreviewed_syncs();
    }
    if (phase_ != Phase::starting && sync_gate_) now.kept_plan_bytes = sync_gate_->kept_plans().bytes();
    if (const auto certificate = server_->certificate()) now.certificate_expiry = certificate->not_after();
    return now;
  }

  const ServiceOptions& options_;
  std::shared_ptr<RuleEngine> engine_ = std::make_shared<RuleEngine>(options_.workers);
  SnapshotFeed snapshots_;
  Metrics metrics_;
  ProbeAnswers probes_{options_.gate, options_.argocd};
  std::atomic<Phase> phase_ = Phase::starting;
  std::unique_ptr<https::Server> server_;
  std::unique_ptr<https::Server> ops_;
  std::unique_ptr<FileWatch> certificate_watch_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<PolicyGate> policy_gate_;
  std::unique_ptr<SyncGate> sync_gate_;
  std::unique_ptr<ActionButton> action_button_;
  std::unique_ptr<Gate> gate_;
};

}  // namespace

Result<void> serve(const ServiceOptions& options, const StartSource& start_source) {
  catch_stop_signals();
  auto server = TRY(https::Server::bind({.address = options.listen}));
  auto ops = TRY(https::Server::bind({.address = options.ops_listen, .tls = false, .connection_limit = 256}));
  Service service(options, std::move(server), std::move(ops));
  TRY(service.start(start_source));
  wait_for_stop_signal();
  service.wind_down();
  return {};
}

}  // namespace projectgate::webhook
