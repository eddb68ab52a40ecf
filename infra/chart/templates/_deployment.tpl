{{/* Takes (list $ values fields): a pod's spec but for its containers. The operator's fields win over those given. */}}
{{- define "isomer.pod" -}}
{{- $all := (first .).Values }}
{{- $own := index . 1 }}
{{- $pod := dict "enableServiceLinks" false }}
{{- with $own.terminationGracePeriodSeconds }}{{ $_ := set $pod "terminationGracePeriodSeconds" (int .) }}{{ end }}
{{- with $own.priorityClassName | default $all.priorityClassName }}{{ $_ := set $pod "priorityClassName" . }}{{ end }}
{{- with $all.imagePullSecrets }}{{ $_ := set $pod "imagePullSecrets" . }}{{ end }}
{{- $security := dict "seccompProfile" (dict "type" "RuntimeDefault") "fsGroupChangePolicy" "OnRootMismatch" }}
{{- if $own.securityContext.enabled }}{{ $security = mergeOverwrite $security (omit $own.securityContext "enabled") }}{{ end }}
{{- $_ := set $pod "securityContext" $security }}
{{- $volumes := list (dict "name" "tmp" "emptyDir" dict) }}
{{- range list (last .) $all.extraCoreComponentPodConfig $own.extraCoreComponentPodConfig }}
{{- $fields := . | default dict | deepCopy }}
{{- $volumes = concat $volumes ($fields.volumes | default list) }}
{{- $pod = mergeOverwrite $pod $fields }}
{{- end }}
{{- set $pod "volumes" $volumes | toYaml }}
{{- end }}

{{/*
A service's Deployment, disruption budget and ServiceAccount. Takes a dict:
  root, name, values   the chart's context, the service's name, and its part of the values
  env                  variables by name: a scalar, or a map that is the variable's `valueFrom`
  ports                container ports by name
  labels, pod, mounts  further pod labels, pod fields and volume mounts
  restartOn            text whose change must replace the pods
  signs                whether it gets the master
  stores               whether it gets the state store
  meters               whether it gets a spool for usage, if there is billing
  seesEveryCall        whether its work grows with the number of calls
  statefulSet          the name of a StatefulSet to make in the Deployment's place
*/}}
{{- define "isomer.deployment" -}}
{{- $root := .root }}
{{- $all := $root.Values }}
{{- $own := .values }}
{{- $selector := merge (dict "svc" .name) (.labels | default dict) }}

{{- $env := dict "LOG_LEVEL" $all.logLevel "SHUTDOWN_DELAY_SECONDS" (int $own.preStopSleep) "FISSION_TENANCY_MODE" $all.tenancy.mode }}
{{- /* Left alone, V8 grows the young generation to 64 MiB, in steps that a quiet service takes over hours. */}}
{{- $_ := set $env "NODE_OPTIONS" (print "--max-semi-space-size=" (.seesEveryCall | default false | ternary 8 2)) }}
{{- range $variable, $field := dict "POD_NAME" "metadata.name" "POD_NAMESPACE" "metadata.namespace" "POD_IP" "status.podIP" }}
{{- $_ := set $env $variable (dict "fieldRef" (dict "fieldPath" $field)) }}
{{- end }}
{{- if ne $all.tenancy.mode "cluster" }}
{{- $_ := set $env "FISSION_RESOURCE_NAMESPACES" (include "isomer.namespaces" $root | fromJsonArray | join ",") }}
{{- end }}
{{- $restartOn := .restartOn | default "" }}
{{- if and .signs $all.internalAuth.enabled }}
{{- $master := $all.internalAuth.existingSecret | default "fission-internal-auth" }}
{{- $_ := set $env "FISSION_INTERNAL_AUTH_SECRET" (dict "secretKeyRef" (dict "name" $master "key" "secret")) }}
{{- $_ := set $env "FISSION_INTERNAL_AUTH_SECRET_OLD" (dict "secretKeyRef" (dict "name" $master "key" "oldSecret" "optional" true)) }}
{{- $restartOn = toJson (list $restartOn $all.internalAuth.secret $all.internalAuth.oldSecret) }}
{{- else if .signs }}
{{- $_ := set $env "INTERNAL_AUTH_ENABLED" false }}
{{- end }}
{{- if .stores }}
{{- $access := include "isomer.storeAccess" $root | fromYaml }}
{{- $_ := merge $env $access.env }}
{{- $restartOn = toJson (list $restartOn $access.restartOn) }}
{{- end }}
{{- $fields := .pod | default dict }}
{{- $mounts := .mounts | default list }}
{{- if and .meters (include "isomer.hasBilling" $root) }}
{{- $spool := include "isomer.spool" $root | fromYaml }}
{{- $_ := merge $env $spool.env }}
{{- $mounts = append $mounts $spool.mount }}
{{- $_ := set $fields "volumes" (append ($fields.volumes | default list) $spool.volume) }}
{{- /* The spool is emptied after the last call has ended, so its time comes on top. */}}
{{- $drain := get ($own.env | default dict) "SPOOL_DRAIN_SECONDS" | default $spool.drainSeconds }}
{{- $_ := set $fields "terminationGracePeriodSeconds" (add (int ($own.terminationGracePeriodSeconds | default 30)) (int $drain)) }}
{{- end }}
{{- if ($all.openTelemetry).otlpCollectorEndpoint }}
{{- $telemetry := include "isomer.telemetry" $root | fromJson }}
{{- range $variable, $value := $telemetry.env }}{{ $_ := set $env $variable $value }}{{ end }}
{{- $restartOn = toJson (list $restartOn $telemetry.restartOn) }}
{{- with $telemetry.volume }}
{{- $mounts = append $mounts $telemetry.mount }}
{{- $_ := set $fields "volumes" (append ($fields.volumes | default list) .) }}
{{- end }}
{{- end }}
{{- range list .env $own.env }}
{{- range $variable, $value := . }}{{ $_ := set $env $variable $value }}{{ end }}
{{- end }}

{{- $spread := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" }}
{{- $_ := set $spread "labelSelector" (dict "matchLabels" $selector) }}
{{- $pod := merge (dict "serviceAccountName" (print "isomer-" .name) "topologySpreadConstraints" (list $spread)) $fields -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: isomer-{{ .name }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $root | nindent 4 }}
---
apiVersion: apps/v1
kind: {{ empty .statefulSet | ternary "Deployment" "StatefulSet" }}
metadata:
  name: {{ .statefulSet | default .name }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" $root | nindent 4 }}
    {{- toYaml $selector | nindent 4 }}
spec:
  {{- if ($all.backup).restoring }}
  replicas: 0
  {{- else if not (dig "autoscaling" "enabled" false $own) }}
  replicas: {{ int $own.replicas }}
  {{- end }}
  {{- with .statefulSet }}
  serviceName: {{ . }}
  podManagementPolicy: Parallel
  {{- else }}
  {{- $strategy := $own.strategy | default $own.deploymentStrategy }}
  strategy: {{- eq $strategy.type "Recreate" | ternary (pick $strategy "type") $strategy | toYaml | nindent 4 }}
  {{- end }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "isomer.labels" $root | nindent 8 }}
        {{- toYaml $selector | nindent 8 }}
      annotations:
        isomer.dev/settings-checksum: {{ sha256sum $restartOn | trunc 16 | quote }}
        prometheus.io/scrape: "true"
        prometheus.io/path: /metrics
        prometheus.io/port: "8080"
    spec:
      {{- include "isomer.pod" (list $root $own $pod) | nindent 6 }}
      containers:
        - name: {{ .name }}
          image: {{ include "isomer.image" (list $root $own) | quote }}
          imagePullPolicy: {{ $all.pullPolicy }}
          env:
            {{- range $variable, $value := $env }}
            {{- if kindIs "map" $value }}
            - {name: {{ quote $variable }}, valueFrom: {{ toJson $value }}}
            {{- else if not (has $value (list nil "")) }}
            - {name: {{ quote $variable }}, value: {{ include "isomer.text" $value | quote }}}
            {{- end }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            {{- range $name, $port := .ports }}
            - {name: {{ $name }}, containerPort: {{ int $port }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 180
          {{- /* An overloaded service is slow, not dead: taking it out would only load the others more. */}}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml ($own.resources | default dict) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- range $mounts }}
            - {{ toJson . }}
            {{- end }}
{{- $budget := $own.podDisruptionBudget }}
{{- if $budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .name }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $root | nindent 4 }}
spec:
  {{- if not (kindIs "invalid" $budget.maxUnavailable) }}
  maxUnavailable: {{ toJson $budget.maxUnavailable }}
  {{- else if not (kindIs "invalid" $budget.minAvailable) }}
  minAvailable: {{ toJson $budget.minAvailable }}
  {{- else }}
  maxUnavailable: 1
  {{- end }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
{{- end }}
{{- end }}
