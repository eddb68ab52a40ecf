{{/*
Templates, not a crds/ folder, so that `helm upgrade` upgrades them. Deleting a CRD deletes its objects, so Helm is
told to keep them. One that something else installed is left as it is.
*/}}
{{- if ne .Values.crds.mode "none" }}
{{- range $file, $_ := .Files.Glob "generated/crds/*.yaml" }}
{{- $crd := $.Files.Get $file | fromYaml }}
{{- $stored := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- if or (not $stored) $.Values.crds.takeOver (include "isomer.owns" (list $ $stored)) }}
{{- $_ := set $crd.metadata "annotations" (include "isomer.keep" $ | fromYaml) }}
{{- $_ := set $crd.metadata "labels" (include "isomer.labels" $ | fromYaml) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
