#include <algorithm>

#include "base/parallel.h"
#include "cli/flags/request_flags.h"
#include "cli/output/check_report.h"
#include "cli/output/terminal.h"
#include "policy/decide.h"
#include "policy/offline/outline.h"

namespace projectgate::cli {
namespace {

struct CheckFlags {
  RequestFlags request;
  std::vector<std::string> manifests;
  std::string output = "text";
};

constexpr std::size_t whole_at_once = 256;

Result<std::vector<Request>> take_whole(std::span<Request> requests, std::span<const Document> manifests,
                                        const RequestBuilder& builder) {
  std::vector<Result<Request>> built(requests.size());
  for_each_in_parallel(requests.size(), std::thread::hardware_concurrency(), [&](std::size_t i) {
    built[i] = with_whole_object(std::move(requests[i]), manifests[i], builder);
  });
  std::vector<Request> whole;
  whole.reserve(built.size());
  for (Result<Request>& each : built) whole.push_back(TRY(std::move(each)));
  return whole;
}

std::vector<JudgedObject> judge_each(const RequestFlags& flags, std::span<const Request> requests,
                                     std::span<const Document> manifests, const Candidate& candidate,
                                     const Snapshot& snapshot) {
  std::vector<Attribution> attributions;
  attributions.reserve(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    attributions.push_back(attribute_manifest(flags, requests[i], manifests[i].where, candidate));
  }
  std::vector<JudgedObject> results(requests.size());
  // One project's share of the workers, so that no verdict waits in a queue.
  for_each_in_parallel(requests.size(), RuleEngine::default_workers / 2, [&](std::size_t i) {
    results[i] = judge(requests[i], attributions[i], &snapshot);
    results[i].where = manifests[i].where;
  });
  return results;
}

Result<Exit> run_check(const CheckFlags& flags) {
  const auto stdin_uses =
      std::ranges::count(flags.manifests, "-") + std::ranges::count(flags.request.policy_paths, "-") +
      (flags.request.old_path == "-" ? 1 : 0) + std::ranges::count(flags.request.target.inventory_paths, "-");
  if (stdin_uses > 1) return fail("stdin can be read only once; give `-` in one place");

  Snapshot snapshot =
      TRY(load_policies(flags.request.policy_paths, {.argocd_namespace = flags.request.argocd_namespace}));
  Candidate candidate = TRY(choose_writer(flags.request, snapshot));
  ReadOptions reading;
  // Applications that are judged as such also stand in the inventory.
  if (!flags.request.as_applications) reading.on_document = reduce_to_outline;
  Manifests read = TRY(load_judged_manifests(flags.request, flags.manifests, reading));
  const std::vector<Document>& manifests = read.documents;
  // A renderer that failed upstream in a pipe must not read as a clean run.
  if (manifests.empty()) return fail("the input holds no manifest; check the path, or the command that renders it");
  RequestBuilder builder;
  std::vector<Request> requests = TRY(make_requests(flags.request, manifests, snapshot, candidate, &builder));

  std::vector<JudgedObject> results;
  results.reserve(requests.size());
  std::vector<Request> denied_updates;
  for (std::size_t first = 0; first < requests.size(); first += whole_at_once) {
    const std::size_t count = std::min(whole_at_once, requests.size() - first);
    const std::span some = std::span(manifests).subspan(first, count);
    const std::vector<Request> whole = TRY(take_whole(std::span(requests).subspan(first, count), some, builder));
    std::ranges::move(judge_each(flags.request, whole, some, candidate, snapshot), std::back_inserter(results));
    for (std::size_t i = 0; i < count && !flags.request.old_path.empty(); ++i) {
      if (!results[first + i].allowed) denied_updates.push_back(whole[i]);
    }
  }
  note_untracked_old_objects(flags.request, denied_updates, candidate, snapshot);
  read.documents.clear();  // to make room for the report
  print_check_report(flags.output, flags.request.as_applications ? "Applications" : candidate.project, results,
                     read.templates);
  return std::ranges::all_of(results, &JudgedObject::allowed) ? Exit::success : Exit::failure;
}

void define_check(Command& command) {
  CheckFlags& flags = command.runs(run_check);
  add_request_flags(command, flags.request);
  add_as_application_flag(command, flags.request);
  command.flag("-o,--output", flags.output, "Format of the results").one_of({"text", "json", "junit", "sarif"});
  command.flag("manifests", flags.manifests, "Files, folders, or - for stdin").required();
}

const CommandRegistration check_command("check", "Give the webhook's verdict on manifests, offline", define_check);

}  // namespace
}  // namespace projectgate::cli
