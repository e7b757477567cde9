#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "diff/workspace.h"

// Which changes to a repository can alter a render, so that a preview may skip the others.
namespace projectgate::diff {

// Paths are from the repository's root, as `git diff --name-only --no-renames` gives them.
struct ReadPaths {
  bool anything = false;             // it cannot be told, so every commit counts, even one that changes no file
  std::set<std::string> trees = {};  // files, and folders with all that is in them; "" is the root
  std::set<std::string> steps = {};  // the folders and links on the way to those, which a link could replace

  bool is_touched_by(std::span<const std::string> changed) const;
};

// What rendering `application` can read of `checkout`, which is that of its source number `index`: for that source, and
// for the others' `$ref` files. Paths that it looks for in vain are included, so the checkout before a change is
// enough.
//
// It runs no program and writes nothing, and must not meet a render that is editing the checkout. The caller still has
// to check out the new revision, since one symlink that leads out of it fails every render.
ReadPaths read_paths(const RenderOptions& options, const Json& application, std::size_t index, const Checkout& checkout,
                     const std::string& argocd_namespace);

}  // namespace projectgate::diff
