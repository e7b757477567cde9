{{/* Each takes a list: the number of the calling site, then the arguments. go_templates.cpp reads the failures. */}}

{{- define "refuse" }}{{ fail (printf "projectgate-site-%v-%s;" (first .) (last .)) }}{{ end }}

{{- define "one text" }}
  {{- if ne (len .) 2 }}{{ include "refuse" (list (first .) "arguments") }}{{ end }}
  {{- if not (kindIs "string" (last .)) }}{{ include "refuse" (list (first .) "arguments") }}{{ end }}
  {{- last . }}
{{- end }}

{{/* Prints something if a chain of keys leads anywhere. Takes whether it must, the value to start at, and the keys. */}}
{{- define "has" }}
  {{- $site := first . }}
  {{- $at := index . 2 }}
  {{- $found := not (kindIs "invalid" $at) }}
  {{- range $key := slice . 3 }}
    {{- if not $found }}{{ break }}
    {{- else if typeIs "map[string]interface {}" $at }}
      {{- $found = hasKey $at $key }}
      {{- $at = get $at $key }}
    {{- else if kindIs "map" $at }}
      {{- $found = false }}
      {{- range $name, $_ := $at }}{{ if eq $name $key }}{{ $found = true }}{{ end }}{{ end }}
      {{- $at = "" }}
    {{- else if kindIs "invalid" $at }}{{ include "refuse" (list $site "null") }}
    {{- end }}
  {{- end }}
  {{- if $found }}yes{{ else if index . 1 }}{{ include "refuse" (list $site "missing") }}{{ end }}
{{- end }}

{{- define "fail" }}{{ include "refuse" (list (first .) "called") }}{{ end }}

{{- define "normalize" }}
  {{- regexReplaceAll "[^-a-z0-9.]" (include "one text" . | lower) "-" | trunc 253 | trimAll "-." }}
{{- end }}

{{/* [length [whether to cut between words]] text */}}
{{- define "slugify" }}
  {{- $length := 50 }}
  {{- $whole_words := true }}
  {{- if gt (len .) 2 }}{{ $length = index . 1 }}{{ end }}
  {{- if gt (len .) 3 }}{{ $whole_words = index . 2 }}{{ end }}
  {{- if not (and (kindIs "int" $length) (kindIs "bool" $whole_words)) }}
    {{- include "refuse" (list (first .) "arguments") }}
  {{- end }}
  {{- $slug := include "normalize" (list (first .) (last .)) }}
  {{- if not $whole_words }}{{ $slug = trunc $length $slug }}{{ end }}
  {{- $slug = regexReplaceAll "[-.]+" $slug "-" | trimAll "-" }}
  {{- if and (gt $length 0) (gt (len $slug) $length) }}
    {{- $slug = regexReplaceAll "-[^-]*$" (trunc (int (add1 $length)) $slug) "" | trunc $length }}
  {{- end }}
  {{- $slug }}
{{- end }}

{{/* Helm's parsers give their error as their result. Argo CD's fail, but for fromJson, which gives nil. */}}
{{- define "fromYaml" }}
  {{- $text := include "one text" . }}
  {{- if get (fromYaml $text) "Error" | toString | regexMatch "^error (converting YAML|unmarshaling JSON)" }}
    {{- include "refuse" (list (first .) "yaml") }}
  {{- end }}
  {{- $text }}
{{- end }}

{{- define "fromYamlArray" }}
  {{- $text := include "one text" . }}
  {{- if fromYamlArray $text | first | toString | regexMatch "^error (converting YAML|unmarshaling JSON)" }}
    {{- include "refuse" (list (first .) "yaml") }}
  {{- end }}
  {{- $text }}
{{- end }}

{{- define "fromJson" }}
  {{- $text := include "one text" . }}
  {{- $wrapped := printf "{\"value\": %s}" $text | fromJson }}
  {{- if and (hasKey $wrapped "value") (eq (len $wrapped) 1) }}{{ $text }}{{ else }}null{{ end }}
{{- end }}
