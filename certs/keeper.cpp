#include "certs/keeper.h"

#include "kube/failure_log.h"

namespace projectgate::certs {
namespace {

constexpr std::chrono::milliseconds longest_poll = std::chrono::seconds(30);

kube::Watch wake_on_change(const kube::Client& client, const kube::Ref& object, Wakeup& wakeup) {
  kube::WatchOptions options = {.list = kube::only_named(object.name)};
  options.list.metadata_only = true;
  const auto wake = [&wakeup](const auto&...) { wakeup.call(); };
  return {client,
          {object.resource, object.namespace_name},
          options,
          {.on_list_end = wake, .on_put = wake, .on_erase = wake}};
}

}  // namespace

Keeper::Keeper(const kube::Client& client, const StoreOptions& options, std::function<bool()> is_leader,
               std::function<Result<void>(const KeyPair&)> serve)
    : is_leader_(std::move(is_leader)),
      serve_(std::move(serve)),
      secret_watch_(
          wake_on_change(client, {kube::resources::secrets, options.namespace_name, options.secret}, changed_)),
      configuration_watch_(wake_on_change(
          client, {kube::resources::webhook_configurations, "", options.webhook_configuration}, changed_)),
      mutating_watch_(options.mutating_configuration.empty()
                          ? std::nullopt
                          : std::optional(wake_on_change(
                                client, {mutating_configurations, "", options.mutating_configuration}, changed_))),
      thread_([this, client, options](const std::stop_token& stop) {
        const std::chrono::milliseconds overlap = options.terms.overlap;
        run(Store(client.until(stop), options), std::min(overlap / 4, longest_poll), stop);
      }) {}

void Keeper::run(Store store, std::chrono::milliseconds poll, const std::stop_token& stop) {
  kube::FailureLog failures("keep the serving certificate");
  KeyPair served;
  Result<void> outcome;
  do {
    outcome = store.reconcile(is_leader_() ? Mandate::rotate_when_due : Mandate::repair, [](std::string_view step) {
      log_info("certificates", {{"step", step}});
    });
    if (const auto& keyring = store.keyring(); keyring && keyring->serving != served) {
      const auto taken = serve_(keyring->serving);
      if (taken) served = keyring->serving;
      if (outcome) outcome = taken;
    }
    if (outcome) failures.succeeded();
    if (!outcome && !stop.stop_requested()) failures.failed(outcome.error());
  } while (changed_.wait(outcome ? poll : std::min<std::chrono::milliseconds>(poll, std::chrono::seconds(2)), stop));
}

}  // namespace projectgate::certs
