#include "certs/store.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"

namespace projectgate::certs {
namespace {

constexpr std::string_view secret_format = "1";
// A rotation has five writes. The rest allows for conflicts.
constexpr int most_rounds = 20;

Result<Keyring> read_keyring(const Json& secret, const kube::Ref& ref) {
  const auto field = [&](std::string_view key) { return base64_decode(text_at(secret, {"data", key})).value_or(""); };
  if (!field("format").empty() && field("format") != secret_format) {
    return fail_at({describe(ref)}, "a newer projectgate wrote it; upgrade, or delete it to start afresh");
  }
  if (field("format").empty() && !field("tls.crt").empty()) {
    return fail_at({describe(ref)}, "it holds a certificate that projectgate did not make; delete it or name another");
  }
  Keyring keyring = {field("ca.crt"), {field("tls.crt"), field("tls.key")}};
  if (!field("next.crt").empty()) keyring.next = {field("next.crt"), field("next.key")};
  keyring.next_step_at = parse_timestamp(field("next-step-at"));
  return keyring;
}

kube::ApiResult<Json> write_keyring(const kube::Client& client, const kube::Ref& ref, Json secret,
                                    const Keyring& keyring) {
  Json data = {{"format", base64_encode(secret_format)},
               {"ca.crt", base64_encode(keyring.ca_bundle)},
               {"tls.crt", base64_encode(keyring.serving.certificate)},
               {"tls.key", base64_encode(keyring.serving.key)}};
  if (keyring.next) {
    data["next.crt"] = base64_encode(keyring.next->certificate);
    data["next.key"] = base64_encode(keyring.next->key);
  }
  if (keyring.next_step_at) data["next-step-at"] = base64_encode(format_timestamp(*keyring.next_step_at));
  if (secret.is_null()) {
    return client.create(
        ref, {{"apiVersion", "v1"}, {"kind", "Secret"}, {"metadata", {{"name", ref.name}}}, {"data", data}});
  }
  secret["data"] = std::move(data);
  return client.update(ref, secret);
}

bool trusts(const Json& configuration, const std::string& bundle) {
  return std::ranges::all_of(items_at(configuration, {"webhooks"}),
                             [encoded = base64_encode(bundle)](const Json& webhook) {
                               return text_at(webhook, {"clientConfig", "caBundle"}) == encoded;
                             });
}

Json bundle_patch(const Json& configuration, const std::string& bundle) {
  Json patch = {{"metadata", {{"resourceVersion", text_at(configuration, {"metadata", "resourceVersion"})}}}};
  for (const Json& webhook : items_at(configuration, {"webhooks"})) {
    patch["webhooks"].push_back(
        {{"name", text_at(webhook, {"name"})}, {"clientConfig", {{"caBundle", base64_encode(bundle)}}}});
  }
  return patch;
}

}  // namespace

Result<std::optional<Step>> Store::choose_step(const Keyring& stored, Mandate mandate, Timestamp now,
                                               bool published) const {
  if (!is_usable(stored, now)) {
    // The Secret was deleted or spoilt. What is being served must stay trusted until its successor is.
    if (keyring_ && is_usable(*keyring_, now)) return TRY(begin_rotation(*keyring_, options_.terms, now));
    return TRY(first_keyring(options_.terms, now));
  }
  if (mandate == Mandate::repair) return std::nullopt;
  if (mandate == Mandate::rotate_now) return TRY(begin_rotation(stored, options_.terms, now));
  return due_step(stored, options_.terms, now, published);
}

kube::ApiResult<bool> Store::advance(Mandate& mandate, const std::function<void(std::string_view)>& on_step) {
  const kube::Ref configuration_ref = {kube::resources::webhook_configurations, "", options_.webhook_configuration};
  const kube::Ref secret_ref = {kube::resources::secrets, options_.namespace_name, options_.secret};
  // In this order, a patch with an outdated bundle conflicts with the one that brought the newer bundle.
  const auto configuration = client_.get(configuration_ref);
  const kube::Ref mutating_ref = {mutating_configurations, "", options_.mutating_configuration};
  const auto mutating = mutating_ref.name.empty() ? kube::ApiResult<Json>() : client_.find(mutating_ref);
  const Json secret = TRY(client_.find(secret_ref));
  const Keyring stored = TRY(read_keyring(secret, secret_ref));
  // The API server verifies the certificate. By their own clocks, replicas that differ would undo each other's writes.
  const Timestamp now = TRY(client_.server_time());
  if (is_usable(stored, now)) keyring_ = stored;

  const bool gate_trusts = configuration && trusts(*configuration, stored.ca_bundle);
  // One that is gone or unreadable must not hold up a rotation until the gate's certificate expires.
  const bool published = gate_trusts && (!mutating || trusts(*mutating, stored.ca_bundle));
  if (const auto step = TRY(choose_step(stored, mandate, now, published))) {
    TRY(write_keyring(client_, secret_ref, secret, step->keyring));
    keyring_ = step->keyring;
    if (mandate == Mandate::rotate_now) mandate = Mandate::rotate_when_due;
    on_step(step->what);
    return true;
  }
  if (published) return mutating.map([](const Json&) { return false; });
  const Json behind = TRY(gate_trusts ? mutating : configuration);
  TRY(client_.patch(gate_trusts ? mutating_ref : configuration_ref, kube::PatchType::strategic,
                    bundle_patch(behind, stored.ca_bundle)));
  on_step("injected the caBundle");
  return true;
}

Result<void> Store::reconcile(Mandate mandate, const std::function<void(std::string_view)>& on_step) {
  for (int round = 0; round < most_rounds; ++round) {
    const auto wrote = advance(mandate, on_step);
    if (!wrote && wrote.error().status == 409) continue;
    if (!TRY(wrote)) return {};
  }
  return fail("something else keeps changing Secret {} or the caBundle of {}", options_.secret,
              options_.webhook_configuration);
}

}  // namespace projectgate::certs
