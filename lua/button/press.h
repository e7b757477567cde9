#pragma once

#include "base/json/document.h"
#include "lua/button/marks.h"
#include "policy/model/settings.h"

// What a marked write becomes. Each result is a JSON patch (RFC 6902) for the request's object, and drops the marks.
namespace projectgate::lua {

// Runs the script from `actions`, the ConfigMap projectgate-actions, on the old object. Fails if the script does, or if
// it asks for more than one write can do. No error holds a Secret's value.
Result<Json> patch_for_press(const Request& request, const Press& press, const Document& actions,
                             const Libraries& libraries, const Settings& settings);

// Argo CD's Lua drops nulls, such as a Pod's lastProbeTime. It then sends the marks to /status first, and to the
// object itself afterwards. Stored by the first write, they would be no press in the second.
Json patch_for_status(const Request& request);

}  // namespace projectgate::lua
