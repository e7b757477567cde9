#include "kube/leader.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <array>
#include <random>

#include "base/pause.h"
#include "base/timestamp.h"
#include "kube/failure_log.h"

namespace projectgate::kube {
namespace {

using SteadyTime = std::chrono::steady_clock::time_point;

constexpr std::chrono::seconds longest_resignation{2};

std::string unique_identity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{:08x}", host.data(), std::random_device()());
}

// A Lease's times must have six decimals.
std::string micro_time_now() {
  const auto now = std::chrono::system_clock::now();
  const auto micros = std::chrono::duration_cast<std::chrono::microseconds>(now.time_since_epoch()).count();
  std::string text = format_timestamp(std::chrono::floor<std::chrono::seconds>(now));
  return text.insert(text.size() - 1, fmt::format(".{:06}", micros % 1'000'000));
}

std::int64_t integer_at(const Json& value, JsonPath path) {
  const Json& found = value_at(value, path);
  return found.is_number_integer() ? found.get<std::int64_t>() : 0;
}

class Candidacy {
 public:
  explicit Candidacy(const LeaseOptions& options)
      : ref_{resources::leases, options.namespace_name, options.name}, duration_(options.duration) {}

  // Whether the Lease is ours, as of the start of the call.
  ApiResult<bool> claim(const Client& client) {
    Json lease = TRY(client.find(ref_));
    const bool exists = !lease.is_null();
    if (!exists)
      lease = {{"apiVersion", ref_.resource.api_version()}, {"kind", "Lease"}, {"metadata", {{"name", ref_.name}}}};
    if (is_held_by_another(lease)) return false;
    sign(lease["spec"]);
    const auto written = exists ? client.update(ref_, lease) : client.create(ref_, lease);
    if (!written && written.error().status == 409) return false;
    TRY(written);
    return true;
  }

  // Spares the next leader its wait. An API server that is away must not hold up a shutdown.
  void resign(const Client& unhurried) const {
    const Deadline deadline(longest_resignation);
    const Client client = unhurried.until(deadline.token());
    Json lease = client.find(ref_).value_or(Json());
    if (text_at(lease, {"spec", "holderIdentity"}) != identity_) return;
    lease["spec"].erase("holderIdentity");
    client.update(ref_, lease);
  }

 private:
  // Goes by how long the Lease has stood still on our own clock, since the holder's may differ.
  bool is_held_by_another(const Json& lease) {
    const auto now = std::chrono::steady_clock::now();
    if (std::string record = to_text(value_at(lease, {"spec"})); record != seen_record_) {
      seen_record_ = std::move(record);
      seen_at_ = now;
    }
    const std::string holder = text_at(lease, {"spec", "holderIdentity"});
    const std::chrono::seconds term(integer_at(lease, {"spec", "leaseDurationSeconds"}));
    return !holder.empty() && holder != identity_ && now - seen_at_ < term;
  }

  void sign(Json& spec) const {
    if (text_at(spec, {"holderIdentity"}) != identity_) {
      spec["leaseTransitions"] = spec.contains("acquireTime") ? integer_at(spec, {"leaseTransitions"}) + 1 : 0;
      spec["holderIdentity"] = identity_;
      spec["acquireTime"] = micro_time_now();
    }
    spec["renewTime"] = micro_time_now();
    spec["leaseDurationSeconds"] = duration_.count();
  }

  Ref ref_;
  std::chrono::seconds duration_;
  std::string identity_ = unique_identity();
  std::string seen_record_;
  SteadyTime seen_at_;
};

void run_for_lease(const Client& client, const LeaseOptions& options, std::atomic<SteadyTime>& leads_until,
                   const std::stop_token& stop) {
  const std::chrono::milliseconds duration = options.duration;
  Candidacy candidacy(options);
  FailureLog failures("run for Lease " + options.namespace_name + "/" + options.name);
  bool leads = false;
  do {
    const auto started = std::chrono::steady_clock::now();
    const auto claimed = candidacy.claim(client.until(stop));
    if (!claimed) {
      if (!stop.stop_requested()) failures.failed(claimed.error());
      continue;
    }
    failures.succeeded();
    leads_until = *claimed ? started + duration * 2 / 3 : SteadyTime();
    if (std::exchange(leads, *claimed) != *claimed) {
      log_info(leads ? "became the leader" : "no longer the leader", {{"lease", options.name}});
    }
  } while (pause_for(duration / 7, stop));
  leads_until = SteadyTime();
  if (leads) candidacy.resign(client);
}

}  // namespace

LeaderElection::LeaderElection(const Client& client, LeaseOptions options)
    : thread_([this, client, options = std::move(options)](const std::stop_token& stop) {
        run_for_lease(client, options, leads_until_, stop);
      }) {}

bool LeaderElection::is_leader() const {
  return std::chrono::steady_clock::now() < leads_until_.load();
}

}  // namespace projectgate::kube
