#include <algorithm>

#include "base/parallel.h"
#include "cli/flags/request_flags.h"
#include "cli/output/check_report.h"
#include "cli/output/terminal.h"
#include "policy/decide.h"

namespace projectgate::cli {
namespace {

struct CheckFlags {
  RequestFlags request;
  std::vector<std::string> manifests;
  std::string output = "text";
};

Result<Exit> run_check(const CheckFlags& flags) {
  const auto stdin_uses =
      std::ranges::count(flags.manifests, "-") + std::ranges::count(flags.request.policy_paths, "-") +
      (flags.request.old_path == "-" ? 1 : 0) + std::ranges::count(flags.request.target.inventory_paths, "-");
  if (stdin_uses > 1) return fail("stdin can be read only once; give `-` in one place");

  Snapshot snapshot =
      TRY(load_policies(flags.request.policy_paths, {.argocd_namespace = flags.request.argocd_namespace}));
  Candidate candidate = TRY(choose_writer(flags.request, snapshot));
  const Manifests read = TRY(load_judged_manifests(flags.request, flags.manifests));
  const std::vector<Document>& manifests = read.documents;
  // A renderer that failed upstream in a pipe must not read as a clean run.
  if (manifests.empty()) return fail("the input holds no manifest; check the path, or the command that renders it");
  const std::vector<Request> requests = TRY(make_requests(flags.request, manifests, snapshot, candidate));

  std::vector<Attribution> attributions;
  attributions.reserve(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    attributions.push_back(attribute_manifest(flags.request, requests[i], manifests[i].where, candidate));
  }
  std::vector<JudgedObject> results(requests.size());
  // One project's share of the workers, so that no verdict waits in a queue.
  for_each_in_parallel(requests.size(), RuleEngine::default_workers / 2, [&](std::size_t i) {
    results[i] = judge(requests[i], attributions[i], &snapshot);
    results[i].where = manifests[i].where;
  });
  std::vector<const Request*> denied;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (!results[i].allowed) denied.push_back(&requests[i]);
  }
  note_untracked_old_objects(flags.request, denied, candidate, snapshot);
  print_check_report(flags.output, flags.request.as_applications ? "Applications" : candidate.project, results,
                     read.templates);
  return denied.empty() ? Exit::success : Exit::failure;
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
