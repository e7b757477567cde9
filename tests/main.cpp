#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "base/process/worker.h"

int main(int argc, char** argv) {
  projectgate::become_worker_if_asked(argc, argv);
  // Property tests are seeded; set RC_PARAMS to explore other seeds.
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  return doctest::Context(argc, argv).run();
}
