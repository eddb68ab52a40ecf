{{- $serviceMonitor := .Values.serviceMonitor | default dict }}
{{- if $serviceMonitor.enabled }}
{{- $services := include "isomer.services" . | fromJson }}
{{- if include "isomer.accessPods" . | fromJsonArray }}{{ $_ := set $services "access" true }}{{ end }}
{{- range $service, $_ := $services }}
---
{{- /* It has no `svc` label, by which Fission's CLI looks for a service's API. */}}
apiVersion: v1
kind: Service
metadata:
  name: isomer-{{ $service }}-metrics
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" $ | nindent 4 }}
    isomer.dev/metrics: isomer-{{ $service }}
spec:
  clusterIP: None
  selector: { svc: {{ $service }}, app.kubernetes.io/part-of: isomer }
  ports:
    - { name: metrics, port: 8080, targetPort: metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: isomer-{{ $service }}
  namespace: {{ $serviceMonitor.namespace | default $.Release.Namespace | quote }}
  labels: {{- merge (include "isomer.labels" $ | fromYaml) ($serviceMonitor.additionalServiceMonitorLabels | default dict) | toYaml | nindent 4 }}
spec:
  jobLabel: isomer.dev/metrics
  namespaceSelector:
    matchNames: [{{ quote $.Release.Namespace }}]
  selector:
    matchLabels: { isomer.dev/metrics: isomer-{{ $service }} }
  endpoints:
    - port: metrics
      path: /metrics
      {{- range $field := list "interval" "scrapeTimeout" }}
      {{- with get $serviceMonitor $field }}
      {{ $field }}: {{ quote . }}
      {{- end }}
      {{- end }}
{{- end }}
{{- /* Fission's values often turn both on. Here that would scrape each pod twice, and double every sum. */}}
{{- else if (.Values.podMonitor).enabled }}
{{- with .Values.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: isomer
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels: {{- merge (include "isomer.labels" $ | fromYaml) (.additionalPodMonitorLabels | default dict) | toYaml | nindent 4 }}
spec:
  namespaceSelector:
    matchNames: [{{ quote $.Release.Namespace }}]
  selector:
    matchLabels: { app.kubernetes.io/part-of: isomer }
  podMetricsEndpoints:
    - { port: metrics, path: /metrics }
{{- end }}
{{- end }}

{{- if (.Values.prometheusRule).enabled }}
{{- $values := .Values.prometheusRule }}
{{- $unknown := $values.disabledAlerts | default list }}
{{- $groups := list }}
{{- range (.Files.Get "alerts.yaml" | fromYaml).groups }}
{{- $rules := list }}
{{- range .rules }}
{{- if has .alert $unknown }}{{ $unknown = without $unknown .alert }}{{ else }}{{ $rules = append $rules . }}{{ end }}
{{- end }}
{{- if $rules }}{{ $groups = append $groups (dict "name" .name "rules" $rules) }}{{ end }}
{{- end }}
{{- with $unknown }}
{{- fail (printf "prometheusRule.disabledAlerts has %s, which the chart's alerts.yaml does not: correct the name." (join ", " .)) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: isomer
  namespace: {{ $values.namespace | default .Release.Namespace | quote }}
  labels: {{- merge (include "isomer.labels" . | fromYaml) ($values.additionalLabels | default dict) | toYaml | nindent 4 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}

{{- if ((.Values.grafana).dashboards).enable }}
{{- range $file, $_ := .Files.Glob "generated/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-dashboard-{{ base $file | trimSuffix ".json" }}
  namespace: {{ $.Values.grafana.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" $ | nindent 4 }}
    grafana_dashboard: "1"
data:
  {{- /* The sidecar puts all ConfigMaps' files into one folder. */}}
  isomer-{{ base $file }}: {{ $.Files.Get $file | fromJson | toRawJson | quote }}
{{- end }}
{{- end }}
