#pragma once

#include "cli/flags/request_flags.h"
#include "cli/flags/script_flags.h"
#include "lua/actions/gate.h"

namespace projectgate::cli {

// The gate for an action on `subject`: the rules of -p or, for a live object without -p, those of its cluster.
Result<lua::ActionGate> make_action_gate(const RequestFlags& flags, const std::string& argocd_namespace,
                                         const ScriptSubject& subject);

}  // namespace projectgate::cli
