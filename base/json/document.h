#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json/json.h"

namespace projectgate {

// One YAML or JSON document, typed as kubectl would type it.
struct Document {
  std::shared_ptr<const Json> root;
  Location where;
  // Line by field path, such as "spec.require[0].kind".
  std::map<std::string, int, std::less<>> lines = {};
  // If set, `root` is only an outline, and this is the whole value as JSON: see policy/offline/outline.h.
  std::shared_ptr<const std::string> whole = {};

  const Json& value() const { return *root; }
  // Where `field` stands or, if it is not there, its nearest ancestor.
  Location locate(std::string_view field) const;
};

// A document for a value that came from no file.
Document make_document(Json value, Location where);

struct ReadOptions {
  // For policies and other files written for us: fills Document::lines, and refuses a key that is given two values.
  // Otherwise the last one wins, as it does for Argo CD.
  bool field_lines = false;
  bool expand_lists = true;  // give the items of a `kind: List`, or of a top-level array, instead of the list
  std::function<void(Document&)> on_document = {};  // may change each as soon as it is read, on any thread
};

// The documents of a YAML or JSON stream, without the empty ones. `file` is what messages call it.
Result<std::vector<Document>> parse_documents(std::string_view text, const std::string& file,
                                              const ReadOptions& options = {});
// The one YAML or JSON value in `text`, or null if it holds none.
Result<Json> parse_yaml(std::string_view text, const std::string& file);

// The documents of files, of folders (*.yaml, *.yml and *.json at any depth, in name order) and of `-`, stdin.
Result<std::vector<Document>> read_documents(std::span<const std::string> paths, const ReadOptions& options = {});
// The document of a file that must hold exactly one.
Result<Document> read_document(const std::string& path, const ReadOptions& options = {});

// Block-style YAML that reads back as the same value, here and in kubectl. Keys are sorted.
std::string to_yaml(const Json& value);

}  // namespace projectgate
