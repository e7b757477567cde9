#pragma once

#include <string>
#include <string_view>

#include "lua/sandbox/runner.h"
#include "policy/model/gate_options.h"
#include "policy/request.h"

// The labels and annotations by which a stub in argocd-cm asks for the real action. stub.lua writes them, and the
// chart's mutating webhook selects by them.
namespace projectgate::lua {

// What the button's user asked for.
struct Press {
  std::string action;
  Params params;
};

// Whether this write is a stub's. Marks that stood on the object before, or that a sync brings, are no press.
bool is_press(const Request& request, const GateOptions& options);

// Of a request for which is_press() holds. Fails if a mark is missing.
Result<Press> read_press(const Request& request);

Json without_marks(Json object);

}  // namespace projectgate::lua
