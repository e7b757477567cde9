{{- /* Runs each job's templates with its parameters as their whole world, and prints each result in base64. */ -}}
filled: "
{{- range $job := mustFromJson .Values.jobs }}
  {{- /* A subchart's annotations are the only map[string]string with keys of our choice that Helm can make. */}}
  {{- range $job.stringMaps }}
    {{- $parent := $job.parameters }}
    {{- range initial .path }}{{ $parent = index $parent (ternary . (int .) (kindIs "string" .)) }}{{ end }}
    {{- $_ := set $parent (last .path) (deepCopy (index $.Subcharts .chart).Chart.Annotations) }}
  {{- end }}
  {{- range $job.templates }}{{ include (printf "appset/templates/_t%d" (int .)) $job.parameters | b64enc }},{{ end }}
{{- end }}"
