#pragma once

#include <span>
#include <string>
#include <string_view>

#include "policy/offline/helm_templates.h"
#include "policy/verdict.h"

namespace projectgate::cli {

// `format` is text, json, junit or sarif.
void print_check_report(std::string_view format, const std::string& project, std::span<const JudgedObject> results,
                        const HelmTemplates& templates);

}  // namespace projectgate::cli
