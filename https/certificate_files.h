#pragma once

#include <memory>
#include <string>

#include "base/file_watch.h"
#include "https/server.h"

namespace projectgate::https {

// Gives `server` the certificate in two PEM files, and each good pair that replaces them while the watch lives.
Result<std::unique_ptr<FileWatch>> serve_certificate_files(Server& server, const std::string& chain_path,
                                                           const std::string& key_path);

}  // namespace projectgate::https
