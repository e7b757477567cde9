#include "diff/fetch/revision_change.h"

#include <doctest/doctest.h>

TEST_CASE("a repository is known by its host and path") {
  const projectgate::diff::RevisionChange change{"https://git.example.com/team/deploy", "pr"};
  for (const char* same : {"git@git.example.com:team/deploy.git", "ssh://git@git.example.com:2222/team/deploy",
                           "https://robot:secret@GIT.example.com/team/deploy.git/"}) {
    CHECK_MESSAGE(change.is_of(same), std::string(same));
  }
  for (const char* other : {"git@git.example.com:team/deploy-2.git", "https://git.example.com:8443/team/deploy",
                            "https://git.example.com.other.net/team/deploy", "/team/deploy", ""}) {
    CHECK_FALSE_MESSAGE(change.is_of(other), std::string(other));
  }
}
