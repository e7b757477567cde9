#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "base/json/stream_text.h"

namespace projectgate {

// Turns the events of the YAML and the JSON parser into documents. Throws Error, since that is the only way to stop
// yaml-cpp from inside a handler.
class DocumentBuilder {
 public:
  DocumentBuilder(std::string file, ReadOptions options) : file_(std::move(file)), options_(std::move(options)) {}

  bool expects_key() const { return !open_.empty() && open_.back().value.is_object() && !open_.back().key; }
  bool is_written_for_us() const { return options_.field_lines; }
  std::size_t depth() const { return open_.size(); }

  void key(std::string name, int line);
  void merge_key(int line);
  void value(Json value, int line);
  void open(Json empty_container, int line);
  // The innermost open container, which close() is about to finish.
  const Json& current() const { return open_.back().value; }
  void close();

  [[noreturn]] void refuse(int line, std::string message) const;
  std::vector<Document> take_documents() { return std::move(documents_); }

 private:
  struct Container {
    Json value;
    std::string path;
    std::optional<std::string> key = {};
    int key_line = 0;
    bool merging = false;
    std::vector<std::string> merged_keys = {};
  };

  std::string begin_value(int line);
  void place(Json value);
  void merge(Container& target, Json source);
  void finish(Json value, int line, std::map<std::string, int, std::less<>> lines);

  std::string file_;
  ReadOptions options_;
  std::vector<Container> open_;
  int first_line_ = 0;
  std::map<std::string, int, std::less<>> lines_;
  std::vector<Document> documents_;
};

// The bytes that aliases may still expand to. All the parts of a file share one. It is negative once they have run out.
using AliasBudget = std::atomic<std::int64_t>;
std::int64_t alias_budget_for(std::span<const YamlPart> parts);

// Each throws Error.
void read_yaml_stream(std::span<const YamlPart> parts, DocumentBuilder& builder, AliasBudget& expansion_left);
void read_json_stream(std::string_view text, DocumentBuilder& builder);

}  // namespace projectgate
