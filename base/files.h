#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace projectgate {

// The bytes of a file, or of stdin for `-`. Refuses more than limits::input_file.
Result<std::string> read_file(const std::string& path);
// Replaces the file in one step, so a reader never sees half of it.
Result<void> write_file(const std::string& path, std::string_view bytes, unsigned permissions = 0644);

// `paths`, with each folder replaced by its *.yaml, *.yml and *.json files at any depth, in name order. Hidden
// entries are passed over, so a mounted ConfigMap gives each file once.
Result<std::vector<std::string>> list_input_files(std::span<const std::string> paths);

// What messages call a path: itself, or "<stdin>".
std::string display_name(const std::string& path);

}  // namespace projectgate
