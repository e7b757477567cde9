#include "base/json/document.h"

#include "base/files.h"
#include "base/json/document_builder.h"
#include "base/parallel.h"

namespace projectgate {
namespace {

using Parsed = Result<std::vector<Document>>;

// Policies are few, and a server that reloads them must leave the other cores to its requests.
std::size_t threads_for(const ReadOptions& options) {
  return options.field_lines ? 1 : std::thread::hardware_concurrency();
}

Parsed joined(std::vector<Parsed> pieces) {
  std::vector<Document> all;
  for (Parsed& piece : pieces) {
    std::vector<Document> documents = TRY(std::move(piece));
    std::ranges::move(documents, std::back_inserter(all));
  }
  return all;
}

Parsed parse_with(const std::function<void(DocumentBuilder&)>& read, const std::string& file,
                  const ReadOptions& options) {
  DocumentBuilder builder(file, options);
  try {
    read(builder);
  } catch (Error& error) {
    return tl::unexpected(std::move(error));
  }
  return builder.take_documents();
}

Parsed parse_parts(std::span<const YamlPart> parts, const std::string& file, const ReadOptions& options) {
  // Fewer are not worth a thread.
  constexpr std::size_t parts_per_task = 128;
  AliasBudget budget = alias_budget_for(parts);
  const auto parse = [&](std::span<const YamlPart> some) {
    return parse_with([&](DocumentBuilder& builder) { read_yaml_stream(some, builder, budget); }, file, options);
  };
  std::vector<Parsed> parsed((parts.size() + parts_per_task - 1) / parts_per_task);
  for_each_in_parallel(parsed.size(), threads_for(options), [&](std::size_t i) {
    const std::span rest = parts.subspan(i * parts_per_task);
    parsed[i] = parse(rest.first(std::min(rest.size(), parts_per_task)));
  });
  if (budget >= 0 || parsed.size() == 1) return joined(std::move(parsed));
  // Which task ran out first was chance. In order, the same line is named each time.
  parsed.clear();
  budget = alias_budget_for(parts);
  return parse(parts);
}

// Only manifests are cut into documents beforehand: a file of settings goes whole to its program's YAML parser.
enum class Cut : std::uint8_t { as_kubectl, by_parser };

Result<std::vector<Document>> parse_stream(std::string_view bytes, const std::string& file, const ReadOptions& options,
                                           Cut cut) {
  const std::string text = TRY(decoded_text(bytes, file));
  // As in kubectl, what opens with a bracket is JSON if it can be: YAML lacks some of its escapes, and its streams.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && (text[first] == '{' || text[first] == '[')) {
    auto documents = parse_with([&](DocumentBuilder& builder) { read_json_stream(text, builder); }, file, options);
    if (documents || file.ends_with(".json")) return documents;
  }
  std::vector<YamlPart> parts = {{text}};
  if (cut == Cut::as_kubectl) parts = TRY(cut_documents(text, file, options.field_lines));
  return parse_parts(parts, file, options);
}

Result<std::vector<Document>> parse_file(const std::string& path, const ReadOptions& options) {
  return parse_documents(TRY(read_file(path)), display_name(path), options);
}

}  // namespace

Location Document::locate(std::string_view field) const {
  while (!field.empty()) {
    if (const auto found = lines.find(field); found != lines.end()) return {where.file, found->second};
    const std::size_t last_step = field.find_last_of(".[");
    field = field.substr(0, last_step == std::string_view::npos ? 0 : last_step);
  }
  return where;
}

Document make_document(Json value, Location where) {
  return {std::make_shared<const Json>(std::move(value)), std::move(where)};
}

Result<std::vector<Document>> parse_documents(std::string_view text, const std::string& file,
                                              const ReadOptions& options) {
  return parse_stream(text, file, options, Cut::as_kubectl);
}

Result<Json> parse_yaml(std::string_view text, const std::string& file) {
  const std::vector<Document> documents = TRY(parse_stream(text, file, {.expand_lists = false}, Cut::by_parser));
  if (documents.size() > 1) return fail_at(documents[1].where, "a second document starts here; only one is expected");
  return documents.empty() ? Json() : documents.front().value();
}

Result<std::vector<Document>> read_documents(std::span<const std::string> paths, const ReadOptions& options) {
  const std::vector<std::string> files = TRY(list_input_files(paths));
  std::vector<Parsed> parsed(files.size());
  for_each_in_parallel(files.size(), threads_for(options),
                       [&](std::size_t i) { parsed[i] = parse_file(files[i], options); });
  return joined(std::move(parsed));
}

Result<Document> read_document(const std::string& path, const ReadOptions& options) {
  std::vector<Document> documents = TRY(parse_file(path, options));
  if (documents.size() != 1) {
    return fail_at({display_name(path)}, "holds {} documents; exactly one is expected", documents.size());
  }
  return std::move(documents.front());
}

}  // namespace projectgate
