#include "webhook/action_button.h"

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/process/worker_frame.h"
#include "base/text.h"
#include "lua/button/press.h"
#include "webhook/gate.h"

namespace projectgate::webhook {

std::optional<Answer> refuse_unanswered_press(const Request& request, const GateOptions& options) {
  if (options.warn_only || !lua::is_press(request, options)) return std::nullopt;
  const Answer refusal{.allowed = false,
                       .message =
                           "the action changed nothing: its stub in argocd-cm needs projectgate's webhook "
                           "actions.projectgate.dev in this cluster; set the chart's actions.enabled"};
  log_info("refused", {{"object", describe(request)}, {"user", request.actor.user}, {"reason", refusal.message}});
  return refusal;
}

Result<Json> ActionButton::run_in_turn(const Request& request, const lua::Press& press, std::string_view project,
                                       const Settings& settings) {
  const Quota::Share place(in_progress_, 1);
  if (!place) return fail("too many actions are waiting; try again");
  const Document actions = TRY(read_actions_());
  const FairShares::Turn turn(scripts_, project, limits::action_wait * instrumentation_slowdown);
  if (!turn) return fail("too many of this project's actions are running; try again");
  return lua::patch_for_press(request, press, actions, libraries_, settings);
}

Answer ActionButton::answer_press(const Request& request, const Snapshot& snapshot) {
  const Attribution attribution = attribute(request, snapshot, lookup_);
  const std::string project = attribution.candidates.empty() ? "" : attribution.candidates.front().project;
  const auto press = lua::read_press(request);
  const auto patch =
      press.and_then([&](const lua::Press& read) { return run_in_turn(request, read, project, snapshot.settings); });

  // Parameters, and so a script's error too, may hold what only the button's user should see.
  log_info("action", {{"action", press ? shortened(press->action, 100) : ""},
                      {"object", describe(request)},
                      {"project", project},
                      {"result", patch ? "ran" : "failed"},
                      {"at", patch ? "" : describe(patch.error().where)}});
  metrics_.count_action(project, patch.has_value(), snapshot);
  if (patch) return {.patch = to_text(*patch)};
  return {.allowed = false, .message = "the action changed nothing: " + describe(patch.error())};
}

https::Response ActionButton::mutate(std::string_view body) {
  const auto review = parse_review(body);
  if (!review) return invalid_review(review.error(), metrics_);
  const auto snapshot = snapshots_.current();
  if (!snapshot) return https::text_response(503, "projectgate has not loaded its policies yet");
  const Request& request = review->request;
  Answer answer;
  if (lua::is_press(request, snapshot->options)) {
    answer = request.subresource.empty() ? answer_press(request, *snapshot)
                                         : Answer{.patch = to_text(lua::patch_for_status(request))};
  }
  return {.body = format_answer(review->uid, answer)};
}

}  // namespace projectgate::webhook
