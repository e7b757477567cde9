// How projectgate starts itself again. Any thread may ask.
#pragma once

#include <string>

namespace projectgate {

// The path to run. It may be /proc/self/exe, which still works after an upgrade has replaced the file, but means
// something else to another program: resolve it before handing it to one.
std::string own_program();

}  // namespace projectgate
