{{- with .Values.podMonitor }}
{{- if .enabled }}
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
