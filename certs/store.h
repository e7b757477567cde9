#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "certs/rotation.h"
#include "kube/client.h"

namespace projectgate::certs {

inline const kube::Resource mutating_configurations{
    "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", false};

struct StoreOptions {
  std::string namespace_name;
  std::string secret;
  std::string webhook_configuration;
  Terms terms;
  std::string mutating_configuration = {};  // may be empty
};

// How much a caller may change. Anyone may replace a missing or invalid certificate, and inject the bundle.
enum class Mandate : std::uint8_t { repair, rotate_when_due, rotate_now };

// The keyring in its Secret, and its bundle in the webhook configurations. Every write names the version that it
// read, so any number of processes can share them.
class Store {
 public:
  Store(kube::Client client, StoreOptions options) : client_(std::move(client)), options_(std::move(options)) {}

  // Takes each step that is due, and has every webhook trust the bundle. Tells `on_step` of each write.
  Result<void> reconcile(Mandate mandate, const std::function<void(std::string_view)>& on_step);

  // The last usable one that was seen, even if reconcile() then failed.
  const std::optional<Keyring>& keyring() const { return keyring_; }

 private:
  // Whether it wrote anything.
  kube::ApiResult<bool> advance(Mandate& mandate, const std::function<void(std::string_view)>& on_step);
  Result<std::optional<Step>> choose_step(const Keyring& stored, Mandate mandate, Timestamp now, bool published) const;

  kube::Client client_;
  StoreOptions options_;
  std::optional<Keyring> keyring_;
};

}  // namespace projectgate::certs
