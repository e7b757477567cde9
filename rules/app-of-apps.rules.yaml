# A child Application stays in its parent's project.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: app-of-apps
spec:
  params:
    childProjects: ["{project}"]
  defs: |
    # A generator's template, at any depth, overrides that of the ApplicationSet.
    def projects:
      if .kind == "Application" then .spec.project // ""
      else (.spec.template.spec.project // ""),
           (.spec.generators | .. | objects | .template | objects | .spec.project | select(. != null and . != ""))
      end;
    # What a template expression will turn into cannot be known here.
    def foreign_projects: projects | select(contains("{{") or (glob($params.childProjects | _expanded) | not));
  require:
    - group: argoproj.io
      kind: Application
      validation: &checks
        - name: child-project
          # Reads the whole spec, so that an existing violator cannot be pointed elsewhere.
          jq: '[.spec, .operation] as $deployed | [foreign_projects] == []'
          messageJq: >-
            "Set the project to \(_listed($params.childProjects | _expanded)), not
            \(_listed(foreign_projects | tojson))."
        - name: child-not-taken
          jq: $oldObject == null or [$oldObject | foreign_projects] - [foreign_projects] == []
          messageJq: >-
            "This \(.kind) already exists in project \(_listed($oldObject | foreign_projects)). Choose another name."
    - {group: argoproj.io, kind: ApplicationSet, validation: *checks}
  namespaceResourceBlacklist:
    - group: argoproj.io
      kind: AppProject
      operations: [CREATE, UPDATE, DELETE]
      validation: &refusal
        - name: child-no-projects
          # Reads the whole object, so that an existing violator cannot be changed.
          jq: '[.] as $whole | true'
          message: A project may not change projects or their policies. Ask the platform team.
    - {group: projectgate.dev, kind: ProjectPolicy, operations: [CREATE, UPDATE, DELETE], validation: *refusal}
