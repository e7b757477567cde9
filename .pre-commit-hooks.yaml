# Each runs the projectgate on PATH. docs/ci/editors.md shows how to use them.
- id: projectgate-lint
  name: projectgate lint
  description: Find rules that cannot work.
  language: system
  entry: projectgate lint
  args: [--policy=.]
  pass_filenames: false
  files: \.(ya?ml|json)$
- id: projectgate-test
  name: projectgate test
  description: Run the policy test suites.
  language: system
  entry: projectgate test
  args: [.]
  pass_filenames: false
  files: \.(ya?ml|json|lua)$
- id: projectgate-check
  name: projectgate check
  description: Check changed manifests against their project. Set args and files.
  language: system
  entry: projectgate check
  require_serial: true
  files: \.(ya?ml|json)$
