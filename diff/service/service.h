#pragma once

#include <semaphore>

#include "diff/access/caller.h"
#include "diff/repository_preview.h"
#include "https/server.h"
#include "live/watched_cluster.h"

namespace projectgate::diff {

constexpr const char* service_path = "/diff";
constexpr std::size_t proposal_size_limit = 2 * limits::mib;

struct ServiceOptions {
  RenderOptions render;
  GateOptions gate;
  https::Endpoint argocd;  // without a `ca`, Argo CD's own certificate is trusted
  bool full = false;
};

// Answers `diff --server`. Safe to use from many threads.
class Service {
 public:
  Service(const kube::Client& client, ServiceOptions options);

  // The body is {"application", "tokenKind", "liveName", "depth", "access"} or, in place of the Application,
  // {"repo", "revision", "base", "noSkip"}. An error is one text.
  https::Response answer(const https::Request& request);
  // "" once it is.
  std::string why_not_ready() const;

 private:
  static constexpr int previews_at_once = 4;

  kube::ApiResult<Caller> authenticate(const https::Request& request, const std::string& kind) const;
  kube::ApiResult<Context> make_context(const Caller& caller, bool get_only) const;
  kube::ApiResult<Json> run(const Caller& caller, const Json& body);

  kube::Client client_;
  ServiceOptions options_;
  live::WatchedCluster cluster_;
  std::counting_semaphore<previews_at_once> turns_{previews_at_once};
};

// The other end of Service::answer().
struct RemoteCall {
  https::Endpoint service;
  std::string token;
  std::string token_kind;  // argocd or kubernetes
  bool get_only = false;
};

Result<Json> preview_remotely(const RemoteCall& call, const Proposal& proposal);
Result<Json> preview_remotely(const RemoteCall& call, const RepositoryProposal& proposal);

}  // namespace projectgate::diff
