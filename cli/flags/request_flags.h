#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "policy/offline/manifest_files.h"
#include "policy/offline/target.h"

// The flags by which `check`, and commands like it, turn files into requests.
namespace projectgate::cli {

struct RequestFlags {
  std::vector<std::string> policy_paths;
  std::string argocd_namespace;
  Target target;
  std::string operation;
  std::string old_path;
  std::vector<std::string> excluded;
  bool as_applications = false;
};

// --user and --group.
void add_actor_flags(Command& command, Actor& actor);
// --argocd-namespace, for a command that can leave it empty for the loader to work out.
void add_argocd_namespace_flag(Command& command, std::string& argocd_namespace);
// --no-defaults.
void add_no_defaults_flag(Command& command, bool& as_written);
// --inventory.
void add_inventory_flag(Command& command, std::vector<std::string>& paths);
// Notes if they hold no object, which is what a failed `kubectl get` leaves.
Result<std::vector<Document>> read_inventory_files(std::span<const std::string> paths);
// -p, and the flags of the target.
void add_target_flags(Command& command, RequestFlags& flags);
// --as-application.
void add_as_application_flag(Command& command, RequestFlags& flags);
// All the rest of RequestFlags.
void add_request_flags(Command& command, RequestFlags& flags);

// The snapshot of -p. Warns of what a cluster or a stock Argo CD would read otherwise.
// `documents` gets all that the files hold, since a pipe can be read only once.
Result<Snapshot> load_policies(const std::vector<std::string>& paths, GateOptions options,
                               std::vector<Document>* documents = nullptr);

// The manifests of files, folders and stdin. Notes the files that are passed over.
Result<Manifests> load_manifests(std::span<const std::string> paths, std::span<const std::string> excluded,
                                 const ReadOptions& options = {});

// The manifests that the flags ask to judge. Notes what is passed over. With --as-application, fails if that is all.
Result<Manifests> load_judged_manifests(const RequestFlags& flags, std::span<const std::string> paths,
                                        const ReadOptions& options = {});

// The project that the flags name; none with --as-application. Says if policies miss the projects they were meant for.
Result<Candidate> choose_writer(const RequestFlags& flags, const Snapshot& snapshot);

// For the writes that were denied. Notes those that `existingViolations` would pass, had --old a tracking id.
void note_untracked_old_objects(const RequestFlags& flags, std::span<const Request> denied, const Candidate& candidate,
                                const Snapshot& snapshot);

// Whose write it is if the flags name the project. Notes a manifest that Argo CD never applies.
Attribution attribute_manifest(const RequestFlags& flags, const Request& request, const Location& where,
                               const Candidate& candidate);

// One request per manifest, in order. Gives the snapshot its inventory, and the candidate the manifests as its overlay.
// Notes what had to be assumed. `builder` gets what with_whole_object() needs.
Result<std::vector<Request>> make_requests(const RequestFlags& flags, const std::vector<Document>& manifests,
                                           Snapshot& snapshot, Candidate& candidate, RequestBuilder* builder = nullptr);

}  // namespace projectgate::cli
