#pragma once

#include <string>
#include <vector>

#include "base/json/document.h"
#include "cli/command.h"
#include "policy/attribution/attribution.h"
#include "policy/snapshot.h"

// The flags by which `check`, and commands like it, turn files into requests.
namespace projectgate::cli {

struct RequestFlags {
  std::vector<std::string> policy_paths;
  std::string project;
  std::string namespace_name;
  std::string app;
  std::string server;
  std::string server_name;
  std::string user;
  std::string operation;
  std::string old_path;
};

// -p, --project, -n, --app, --server, --server-name and --user.
void add_project_flags(Command& command, RequestFlags& flags);
// Those, --operation and --old.
void add_request_flags(Command& command, RequestFlags& flags);

// The snapshot of -p, with an engine of its own. Warns about inline rules that a stock Argo CD reads differently.
Result<Snapshot> load_policies(const std::vector<std::string>& paths);

// Whom the flags name: --project, else the project of --app, else the only one.
Result<Candidate> choose_candidate(const RequestFlags& flags, const Snapshot& snapshot);

// One request per manifest, in order. Says on stderr what it had to assume.
Result<std::vector<Request>> make_requests(const RequestFlags& flags, const std::vector<Document>& manifests,
                                           const Snapshot& snapshot, const Candidate& candidate);

}  // namespace projectgate::cli
