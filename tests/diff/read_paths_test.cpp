#include "diff/render/read_paths.h"

#include <doctest/doctest.h>

#include <array>

#include "base/files.h"

namespace diff_read_paths_test {
using namespace projectgate;
using namespace projectgate::diff;

const std::pair<const char*, const char*> files[] = {
    {"plain/a.yaml", ""},
    {"real/v1/a.yaml", ""},
    {"chart/Chart.yaml", "dependencies: [{repository: 'file://../common'}, {repository: 'https://example.com'}]"},
    {"chart/.argocd-source-own.yaml", "Helm: {valuefiles: [../env/own.yaml, $values/env/lent.yaml]}"},
    {"chart/.argocd-source-stamped.yaml", "helm: {parameters: [{name: a, value: $ARGOCD_APP_REVISION_SHORT}]}"},
    {"common/Chart.yaml", "Dependencies: [{Repository: 'file://../deep'}]"},
    {"overlay/kustomization.yaml", "{resources: [../base], patches: [{path: ../patches/a.yaml}]}"},
    {"base/kustomization.yaml", "{components: [../part], configMapGenerator: [{files: [key=../data/a.txt]}]}"},
    {"part/kustomization.yaml", "resources: [../plain/a.yaml]"},
    {"added/kustomization.yaml", "resources: [../real/v1]"},
    {"remote/kustomization.yaml", "resources: ['github.com/a/b']"},
    {"built/kustomization.yaml", "transformers: [../part]"},
    {"code/a.jsonnet", "import 'lib.libsonnet'"},
    {"vendor/lib.libsonnet", "importstr '../data/a.txt'"},
    {"broken/.argocd-source.yaml", "["},
    {"made/it.make", ""},
};
const std::pair<const char*, const char*> links[] = {
    {"plain/linked.yaml", "../current/a.yaml"}, {"current", "latest"}, {"latest", "real/v1"}};

struct Case {
  const char* spec;
  std::vector<std::string> touching;  // with none, anything does
  std::vector<std::string> apart = {};
  const char* name = "web";
};

const Case cases[] = {
    {"source: {repoURL: a, path: plain}",
     {"plain/new/b.yaml", "plain", "current", "latest", "real/v1/a.yaml", ".gitattributes", ".gitmodules"},
     {"plainer/a.yaml", "real/v1/b.yaml", "README.md"}},
    {"source: {repoURL: a, path: current}", {"latest", "real", "real/v1/.argocd-source.yaml"}, {"real/v2/a.yaml"}},
    {"source: {repoURL: a, path: .}", {"README.md"}},
    {"source: {repoURL: a, path: chart, helm: {valueFiles: ['../env/$ARGOCD_APP_NAME.yaml', '/all/*/a.yaml'], "
     "fileParameters: [{name: a, path: ../data/a.txt}]}}",
     {"env/web.yaml", "all/new/a.yaml", "data/a.txt", "common/values.yaml", "deep/Chart.yaml"},
     {"env/own.yaml", "data/b.txt"}},
    {"source: {repoURL: a, path: chart}", {"env/own.yaml"}, {"env/web.yaml"}, "own"},
    {"sources: [{repoURL: a, ref: values}, {repoURL: b, chart: c, helm: {valueFiles: [$values/env/a.yaml]}}, "
     "{repoURL: a, path: chart}]",
     {"env/a.yaml", "env/lent.yaml"},
     {"env/b.yaml", "plain/a.yaml"},
     "own"},
    {"source: {repoURL: a, path: overlay, kustomize: {components: [../added, ../missing], patches: [{path: ../b}]}}",
     {"base/new.yaml", "part/kustomization.yaml", "plain/a.yaml", "patches/a.yaml", "data/a.txt", "real/v1/a.yaml",
      "missing/kustomization.yaml", "b"},
     {"plain/b.yaml", "chart/Chart.yaml"}},
    {"source: {repoURL: a, path: code, directory: {jsonnet: {libs: [vendor, first]}}}",
     {"vendor/lib.libsonnet", "first/lib.libsonnet", "data/a.txt"},
     {"data/b.txt", "vendor/other.libsonnet"}},
    {"source: {repoURL: a, path: chart}", {}, {}, "stamped"},
    {"source: {repoURL: a, path: plain, plugin: {}}", {}},
    {"source: {repoURL: a, path: made}", {}},
    {"source: {repoURL: a, path: remote}", {}},
    {"source: {repoURL: a, path: built}", {}},
    {"source: {repoURL: a, path: broken}", {}},
    {"source: {repoURL: a, path: ..}", {}},
    {"sources: [{repoURL: a, ref: values}, {repoURL: other, path: chart}]", {}},
};

TEST_CASE("a change touches an Application if its render could read the path") {
  const auto folder = ScratchFolder::make();
  REQUIRE(folder);
  const fs::path& root = folder->path();
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    REQUIRE(write_file(root / name, text));
  }
  for (const auto& [name, target] : links) fs::create_symlink(target, root / name);
  RenderOptions options;
  options.plugins = parse_documents("spec: {discover: {fileName: '*.make'}}", "").value();

  for (const Case& each : cases) {
    const std::string text =
        fmt::format("metadata: {{name: {}, namespace: argocd}}\nspec: {{{}}}", each.name, each.spec);
    CAPTURE(text);
    const auto application = parse_documents(text, "").value().front();
    const ReadPaths read = read_paths(options, application.value(), 0, {root, "commit"}, "argocd");
    CHECK(read.anything == each.touching.empty());
    for (const std::string& path : each.touching) CHECK_MESSAGE(read.is_touched_by(std::array{path}), path);
    for (const std::string& path : each.apart) CHECK_MESSAGE(!read.is_touched_by(std::array{path}), path);
  }
}

}  // namespace diff_read_paths_test
