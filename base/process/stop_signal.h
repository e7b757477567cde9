#pragma once

#include <chrono>

namespace projectgate {

// From now on, SIGTERM and SIGINT no longer end the process: they are left for the functions below.
void catch_stop_signals();
// Each signal ends one wait.
void wait_for_stop_signal();
// False if `time` passed without one.
bool wait_for_stop_signal(std::chrono::milliseconds time);

}  // namespace projectgate
