apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [app-of-apps]
      params:
        childProjects: ["{project}", "{project}-preview-*"]
covers: [app-of-apps]
project: team-a
namespace: shop
object: {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child}, spec: {project: team-a}}
cases:
  - name: a child in the parent's project
    expect: allow
  - name: a child in a listed project
    operation: UPDATE
    patch: {spec: {project: team-a-preview-7}}
    expect: allow
  - name: a child in another project
    patch: {spec: {project: default}}
    expect: deny
    rules: [child-project]
    message: not "default".
  - name: a child without a project
    patch: {spec: {project: null}}
    expect: deny
  - name: pulling another project's Application into this one
    old: {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child}, spec: {project: platform}}
    expect: deny
    rules: [child-not-taken]
    message: already exists in project platform
  - name: an ApplicationSet in the parent's project
    object: &set
      apiVersion: argoproj.io/v1alpha1
      kind: ApplicationSet
      metadata: {name: children}
      spec:
        generators: [{list: {elements: [], template: {spec: {project: ""}}}}]
        template: {spec: {project: team-a}}
    expect: allow
  - name: a templated project
    object: *set
    patch: {spec: {template: {spec: {project: "team-a-preview-{{.branch}}"}}}}
    expect: deny
  - name: a nested generator that overrides the project
    object: *set
    patch: {spec: {generators: [{matrix: {generators: [{list: {template: {spec: {project: default}}}}]}}]}}
    expect: deny
    rules: [child-project]
  - name: an AppProject
    patch: {kind: AppProject, spec: null}
    expect: deny
    rules: [child-no-projects]
  - name: deleting a ProjectPolicy
    operation: DELETE
    patch: {apiVersion: projectgate.dev/v1alpha1, kind: ProjectPolicy, spec: null}
    expect: deny
    rules: [child-no-projects]
