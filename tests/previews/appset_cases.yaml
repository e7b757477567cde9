# ApplicationSets that both projectgate and Argo CD expand. The fields are the arguments of application_set(), and
# `makes`, the number of Applications, or `refused`, a part of our error for what Argo CD refuses too.

list, tags:
  generators:
    - list:
        elements: [{env: dev, values: {tier: "{{env}}"}}, {env: prod, values: {tier: gold}}]
        elementsYaml: "[{env: test, count: 3}]"
  name: "web-{{ env }}"
  show: ["{{values.tier}}", "{{unknown}} {{}} {{count}}", "{{{env}}}", "{{env"]
  metadata: {namespace: elsewhere, labels: {"is-{{env}}": "yes"}}
  makes: 3
list, Go:
  go: true
  generators:
    - list:
        elements:
          - {env: dev, size: 1000000, ratio: 0.5, on_call: true, zones: [a, b], owner: {name: Ada}, none: null}
        elementsYaml: "[{env: prod, size: 3, zones: [], owner: {}}]"
  name: "web-{{ .env }}"
  show:
    - "{{ .size }} {{ .ratio }} {{ .on_call }} {{ .zones }} {{ .owner }} {{ .none }} {{ typeOf .size }}"
    - "{{ .absent }} {{ .absent.deeper }} {{ .owner.name | default `nobody` }} {{ $.owner.age }}"
    - "{{ range $i, $zone := .zones -}} {{ $i }}={{ $zone }}{{ $.env }} {{- else }}no zones{{ end }}"
    - "{{ with .owner }}{{ .name }}{{ else with .env }}{{ . }}{{ end }}{{/* include }} */}} {{- /* c */ -}} !"
    - '{{ define "has" }}own {{ .env }}{{ end }}{{ template "has" . }} {{ block `b` .owner }}{{ .name }}{{ end }}'
    - '{{ "}} include {{" }} {{ `"` }} {{ ''"'' }} {{ -1.5e3 }} {{ (dict "a" (dict "b" .env)).a.b }} {{ .env -}} .'
    - '{{ (semver "1.2.3").Minor }} {{ $v := semver "2.0.0" }}{{ $v.Compare (semver "1.0.0") }} {{ $v.Major }}'
    - '{{ $x := .env }}{{ if eq $x "dev" }}{{ $x = .owner.name }}{{ else if .size }}{{ $x = "big" }}{{ end }}{{ $x }}'
    - '{{ dig "owner" "name" "none" . }} {{ hasKey . "ratio" }} {{ toJson .owner }} {{ len . }} {{ keys . | sortAlpha }}'
    - "{{ range .zones }}{{ if eq . `a` }}{{ continue }}{{ end }}{{ . }}{{ break }}{{ end }} é\t\n"
  spec:
    source:
      repoURL: file:///none
      path: base
      helm: {valuesObject: {"{{ .env }}": {zones: ["{{ .zones }}", 1], gone: null}}}
  makes: 2
Argo CD's own functions:
  go: true
  generators:
    - list:
        elements:
          - {id: a, text: "Feature/ÉTÉ_2.0--A very long branch name, which goes on and on and on, to the end."}
          - {id: b, text: "-.short.-"}
          - {id: c, text: "onewordthatislongerthanthelimit"}
  name: "{{ .id }}"
  show:
    - "{{ normalize .text }} {{ .text | normalize | upper }} {{ upper (normalize (print .id `_` .id)) -}}"
    - "{{ slugify .text }} {{ .text | slugify 23 }} {{ slugify 17 false .text }} {{ slugify 8 false .text }}"
    - "{{ slugify 7 .text }} {{ slugify 5 true .text }} {{ slugify 0 .text }} {{ repeat 9 .text | normalize }}"
    - '{{ toYaml . }} {{ (fromYaml "a: {b: 1}").a.b }} {{ "[1, x]" | fromYamlArray | last }} {{ fromYaml "Error: x" }}'
    - '{{ fromJson "[1, 2]" }} {{ fromJson "{" }} {{ (fromJson `{"a": 1}`).a }} {{ fromYamlArray "" }}'
  makes: 3
missingkey=zero:
  go: true
  missingkey: zero
  generators: [{clusters: {selector: {matchLabels: {env: prod}}}}]
  name: "{{ .nameNormalized }}"
  show: ["{{ .absent }} {{ .metadata.labels.absent }}"]
  makes: 2
missingkey=error, with all keys there:
  go: true
  missingkey: error
  generators: [{list: {elements: [{a: {b: c}, none: null}]}}]
  show: ['{{ .a.b }} {{ .none }} {{ index . "absent" }} {{ if hasKey . "absent" }}{{ .absent }}{{ end }}',
         "{{ and false .absent }} {{ or .a .absent }}"]
  makes: 1
an empty parameter set:
  go: true
  generators: [{list: {elements: [{}]}}]
  show: ["{{ 1 }}"]
  templatePatch: "metadata: {labels: {filled: '{{ 1 }}'}}"
  makes: 1

git directories, tags:
  generators:
    - git:
        repoURL: REPOSITORY
        revision: HEAD
        directories: [{path: apps/old, exclude: true}, {path: "apps/*"}, {path: "envs/*/[e]?"}]
        values: {where: "in-{{path[0]}}"}
  show: ["{{path}} {{path.basename}} {{path[2]}} {{path.filename}} {{values.where}}"]
  name: "{{path[0]}}-{{path.basenameNormalized}}"
  makes: 3
git directories, Go:
  go: true
  generators:
    - git:
        repoURL: REPOSITORY
        revision: main
        directories: [{path: "apps/*"}, {path: "*/old", exclude: true}]
        pathParamPrefix: app
        values: {where: "{{ index .app.path.segments 0 }}"}
  name: "{{ .app.path.basenameNormalized }}"
  show: ["{{ toJson . }} {{ .values.absent }} {{ index .values `absent` }}"]
  makes: 2
git files, tags:
  generators:
    - git:
        repoURL: REPOSITORY
        revision: main
        files: [{path: "envs/*.yaml"}, {path: "envs/prod/**", exclude: true}, {path: ./top.json}, {path: lists}]
        pathParamPrefix: p
  name: "{{name}}"
  show:
    - "{{p.path}} {{p.path[0]}} {{p.path.basename}} {{p.path.basenameNormalized}}"
    - "{{p.path.filename}} {{p.path.filenameNormalized}}"
    - "{{size}} {{big}} {{small}} {{on_call}} {{none}} {{zones.1}} {{zones}} {{owner.name}}"
  makes: 4
git files, Go:
  go: true
  generators:
    - git:
        repoURL: REPOSITORY
        revision: main
        files: [{path: "**/config.yaml"}, {path: "lists/*"}, {path: top.json}, {path: odd/empty.yaml}, {path: odd/link.yaml}]
        values: {id: "{{ .name | default .path.filenameNormalized }}-{{ len .path.segments }}"}
  name: "{{ .values.id }}"
  show: ["{{ toJson . }}"]
  makes: 8

clusters, tags:
  generators: [{clusters: {values: {url: "{{server}}/{{metadata.labels.env}}"}}}]
  name: "{{nameNormalized}}"
  show: ["{{name}} {{project}} {{values.url}} {{metadata.annotations.owner}} {{config}}"]
  makes: 4
clusters, Go:
  go: true
  generators:
    - clusters:
        selector:
          matchExpressions:
            - {key: env, operator: In, values: [dev, prod]}
            - {key: region, operator: NotIn, values: [us]}
        values: {env: "{{ .metadata.labels.env }}"}
  name: "{{ .nameNormalized }}"
  show: ["{{ toJson . }}", "{{ index .metadata.labels `absent` | upper }} {{ .metadata.labels.absent }}",
         "{{ .metadata.annotations.owner }} {{ range $key, $_ := .metadata.labels }}{{ $key }} {{ end }}"]
  makes: 2
clusters as a flat list:
  go: true
  generators: [{clusters: {flatList: true, selector: {matchLabels: {env: dev}}, values: {id: "{{ .name }}"}}}]
  show: ["{{ toJson . }} {{ range .clusters }}{{ index .metadata.labels `absent` }}{{ end }}"]
  makes: 1

matrix, tags:
  generators:
    - matrix:
        generators:
          - list: {elements: [{env: dev}], elementsYaml: "[{env: prod, size: 2000000, zones: [a, {b: 1}]}]"}
          - clusters: {selector: {matchLabels: {env: "{{env}}"}}, values: {both: "{{env}} {{name}}"}}
  name: "{{env}}-{{nameNormalized}}"
  show: ["{{values.both}} {{size}} {{zones}}"]
  makes: 3
matrix, Go:
  go: true
  generators:
    - matrix:
        generators:
          - list: {elements: [{env: dev, size: 0, owner: {team: a}, zones: [z]}, {env: prod, owner: b, path: here}]}
          - git:
              repoURL: REPOSITORY
              revision: main
              files: [{path: "envs/{{ .env }}/config.yaml"}]
              values: {both: "{{ .env }} {{ .name }}"}
  name: "{{ .name }}"
  show: ["{{ toJson . }}"]
  makes: 2
matrix with elementsYaml from a file:
  go: true
  missingkey: error
  generators:
    - matrix:
        generators:
          - git: {repoURL: REPOSITORY, revision: main, files: [{path: top.json}]}
          - list: {elements: [], elementsYaml: "{{ .charts | toJson }}"}
  name: "{{ .name }}-{{ .chart }}"
  makes: 2
nested, with selectors at each level:
  go: true
  generators:
    - selector: {matchExpressions: [{key: path.basename, operator: NotIn, values: [old]}]}
      matrix:
        generators:
          - list: {elements: [{env: dev, kept: true}, {env: prod, kept: true}, {env: test}]}
            selector: {matchLabels: {kept: "true"}}
          - matrix:
              generators:
                - clusters: {selector: {matchLabels: {env: "{{ .env }}"}}, values: {a: "{{ .name }}"}}
                  selector: {matchExpressions: [{key: metadata.labels.region, operator: DoesNotExist}]}
                - git: {repoURL: REPOSITORY, revision: main, directories: [{path: "apps/*"}], values: {b: "{{ .path.path }}"}}
  name: "{{ .nameNormalized }}-{{ .path.basenameNormalized }}"
  show: ["{{ toJson .values }} {{ .env }}"]
  makes: 4
merge, tags:
  generators:
    - merge:
        mergeKeys: [server]
        generators:
          - clusters: {values: {kafka: "true", redis: "false"}}
          - clusters: {selector: {matchLabels: {env: prod}}, values: {kafka: "false"}}
          - list: {elements: [{server: "https://127.0.0.1:1/dev", values.redis: "true"}, {server: unknown}]}
  name: "{{nameNormalized}}"
  show: ["{{values.kafka}} {{values.redis}}"]
  makes: 4
merge, Go:
  go: true
  generators:
    - merge:
        mergeKeys: [env, app]
        generators:
          - matrix:
              generators:
                - list: {elements: [{env: dev}, {env: prod}]}
                - list: {elements: [{app: web, helm: {size: 1, tags: [a], debug: true, keep: x, m: {a: 1}, l: [1], s: x}}]}
          - list: {elements: [{env: prod, app: web, helm: {size: 0, tags: [], debug: false, keep: null, m: x, l: x, s: {a: 1}}}]}
  name: "{{ .app }}-{{ .env }}"
  show: ["{{ toJson . }}"]
  makes: 2

templates of generators:
  generators:
    - list:
        elements: [{env: dev}]
        template:
          metadata: {name: "own-{{env}}", labels: {a: own}, finalizers: [example.com/own]}
          spec:
            project: ""
            destination: {namespace: own}
            source: {repoURL: "", path: own, helm: {valueFiles: [own.yaml], valuesObject: {own: 1}}}
    - list: {elements: [{env: prod}]}
  name: "base-{{env}}"
  metadata: {labels: {a: base, b: base}}
  spec:
    source: {repoURL: "file:///none", path: base, helm: {valueFiles: [base.yaml], valuesObject: {base: 1}, releaseName: r}}
    syncPolicy: {automated: {}}
  makes: 2
preserveResourcesOnDeletion, and a patch with tags:
  generators: [{list: {elements: [{env: dev}]}}]
  syncPolicy: {preserveResourcesOnDeletion: true}
  templatePatch: '{"spec": {"destination": {"namespace": "{{env}}"}}}'
  makes: 1
templatePatch:
  go: true
  generators: [{list: {elements: [{env: dev, auto: true, files: [a.yaml, b.yaml]}, {env: prod}]}}]
  name: "{{ .env }}"
  metadata: {labels: {kept: a, dropped: b}}
  spec:
    source: {repoURL: "file:///none", path: base, helm: {valueFiles: [base.yaml], valuesObject: {size: 1, base: {a: 1}}}}
  templatePatch: |
    {{- if .auto }}
    metadata:
      name: patched
      namespace: elsewhere
      labels: {dropped: null, added: {{ .env }}}
      finalizers: [example.com/patch]
    spec:
      project: other
      destination: {$patch: replace, name: in-cluster}
      syncPolicy: {automated: {prune: {{ .auto }}}}
      source:
        helm:
          valuesObject: {size: 2, more: {b: 1}}
          valueFiles:
          {{- range .files }}
            - {{ . }}
          {{- end }}
    {{- end }}
  makes: 2

a missing key:
  {go: true, missingkey: error, generators: &one [{list: {elements: [{a: {b: c}, none: null}]}}],
   show: ["\n{{ .a.x | default 1 }}"], refused: "spec.template.metadata.annotations.shown-0, line 2: .a.x is missing"}
a missing label:
  {go: true, missingkey: error, generators: [{clusters: {selector: {matchLabels: {env: dev}}}}],
   show: ["{{ .metadata.labels.x }}"], refused: ".metadata.labels.x is missing"}
hasKey on labels:
  {go: true, generators: [{clusters: {selector: {matchLabels: {env: dev}}}}],
   show: ["{{ hasKey .metadata.labels `x` }}"], refused: "shown-0, line 1: a function was given a value of the wrong type"}
a key of null: {go: true, generators: *one, show: ["{{ .none.x }}"], refused: reads a key of null}
a key of a text: {go: true, generators: *one, show: ["{{ .a.b.c }}"], refused: no map}
a call of fail: {go: true, generators: *one, show: ["{{ fail `no` }}"], refused: fail was called}
fromYaml of a list: {go: true, generators: *one, show: ["{{ fromYaml `[1]` }}"], refused: not YAML of that type}
a function of Helm: {go: true, generators: *one, show: ["{{ required `x` 1 }}"], refused: no function "required"}
a stray end: {go: true, generators: *one, show: ["{{ end }}"], refused: "shown-0, line 1: this is not a valid Go template"}
a tag left open: {generators: [{list: {elements: [{a: b}]}}], show: ["{{a}} {{a"], refused: is not closed}
a number in a list with tags: {generators: [{list: {elements: [{a: 1}]}}], refused: "elements[0] has a value that is no string"}
a matrix whose children disagree:
  generators: [{matrix: {generators: [{list: {elements: [{a: b}]}}, {list: {elements: [{a: c}]}}]}}]
  refused: both generators set a parameter
a matrix of one: {generators: [{matrix: {generators: *one}}], refused: exactly two}
a merge with equal keys:
  generators: [{merge: {mergeKeys: [a], generators: [{list: {elements: [{a: b}, {a: b}]}}, {clusters: {}}]}}]
  refused: agree in all mergeKeys
a file that is no map:
  generators: [{git: {repoURL: REPOSITORY, revision: main, files: [{path: odd/text.yaml}]}}]
  refused: '"odd/text.yaml" must hold a map'
a patch of the wrong type:
  {go: true, generators: *one, templatePatch: "metadata: {labels: {a: 1}}", refused: the wrong type}
a patch into the template's values:
  go: true
  generators: *one
  spec: {source: {repoURL: "file:///none", helm: {valuesObject: {image: {tag: a}}}}}
  templatePatch: "spec: {source: {helm: {valuesObject: {image: {name: b}}}}}"
  refused: valuesObject
a list's map merged into a generator's values:
  go: true
  generators:
    - merge:
        mergeKeys: [name]
        generators: [{clusters: {values: {a: b}}}, {list: {elements: [{name: in-cluster, values: {a: c}}]}}]
  refused: Argo CD cannot merge
