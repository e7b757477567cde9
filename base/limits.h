#pragma once

#include <chrono>
#include <cstddef>

// The stated limits. docs/reference/limits.md lists them for users.
namespace projectgate::limits {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;

constexpr std::size_t request_body = 8 * mib;
constexpr std::size_t input_file = 256 * mib;
constexpr std::size_t nesting = 200;
constexpr std::size_t rule_text = 64 * kib;
// What the aliases of one YAML file may expand to, beyond `alias_growth` times the file's own size.
constexpr std::size_t alias_growth = 16;
constexpr std::size_t alias_expansion = 8 * mib;

// After this long, a write starts no further project's rules: at all, and unless they can change its verdict.
constexpr std::chrono::seconds write_time{4};
constexpr std::chrono::seconds settled_write_time{1};
constexpr std::chrono::milliseconds jq_time{250};  // of CPU, for one evaluation of a project
constexpr std::chrono::milliseconds least_message_time{25};
constexpr std::size_t jq_memory = 256 * mib;
constexpr std::chrono::milliseconds jq_compile_time{5000};
// How many of one project's requests may wait for a worker, and for how long.
constexpr std::size_t queued_per_project = 128;
constexpr std::chrono::milliseconds queue_time{2000};

// Argo CD stores a denial in the Application's status.
constexpr std::size_t denial = 16 * kib;

constexpr std::size_t plan_objects = 5000;
constexpr std::size_t plan_manifests = 16 * mib;  // of argocd-server's answer
constexpr std::size_t plan_live_objects = 32 * mib;
constexpr std::chrono::seconds plan_time{28};  // or less, if the webhook's timeout demands it
constexpr std::chrono::seconds plan_wait{5};   // of a write, for a plan that may explain it
constexpr std::size_t kept_plans = 64 * mib;
// How many are fetched at once, and how many may wait: for reviews of syncs, and again for attribution.
constexpr std::size_t plans_at_once = 8;
constexpr std::size_t queued_plans = 64;
constexpr std::size_t queued_plans_per_project = 24;

// Of one lookup: what is kept of its kind, and what one evaluation is given.
constexpr std::size_t lookup_memory = 64 * mib;
constexpr std::size_t lookup_objects = 10'000;
constexpr std::size_t lookup_result = 4 * mib;
constexpr std::chrono::seconds lookup_wait{2};  // of a write, for a watch that has just fallen behind

constexpr std::chrono::milliseconds lua_time{1000};
constexpr std::size_t lua_memory = 128 * mib;
// Of the actions that the webhook runs.
constexpr std::size_t actions_at_once = 3;
constexpr std::size_t queued_actions_per_project = 48;
constexpr std::chrono::seconds action_wait{5};

}  // namespace projectgate::limits
