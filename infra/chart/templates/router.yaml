{{- $router := .Values.router }}
{{- $auth := .Values.authentication }}
{{- $functionsPort := include "isomer.functionsPort" . }}
{{- $env := dict
  "ROUTER_PORT" $router.port
  "ROUTER_INTERNAL_PORT" $router.internalPort
  "ROUTER_FUNCTIONS_PORT" $functionsPort
  "ROUTER_GATEWAY_MODE" $router.gatewayMode
  "ROUTER_DRAIN_SECONDS" (include "isomer.seconds" $router.gracefulShutdownTimeout)
  "EXECUTOR_URL" (include "isomer.url" (list . "executor"))
  "WORKFLOW_URL" (include "isomer.workflowUrl" .)
  "USE_ENCODED_PATH" $router.useEncodedPath
  "ROUTER_ACCESS_LOG" ($router.displayAccessLog | default false)
  "DEBUG_ENV" .Values.debugEnv
}}
{{- if $auth.enabled }}
{{- $_ := merge $env (dict "AUTHENTICATION_ENABLED" true "AUTH_URI_PATH" $auth.authUriPath "JWT_ISSUER" $auth.jwtIssuer "JWT_EXPIRY_SECONDS" $auth.jwtExpiryTime) }}
{{- range $variable, $key := dict "AUTH_USERNAME" "username" "AUTH_PASSWORD" "password" "JWT_SIGNING_KEY" "jwtSigningKey" }}
{{- $_ := set $env $variable (dict "secretKeyRef" (dict "name" ($auth.existingSecret | default "router") "key" $key)) }}
{{- end }}
{{- end }}
{{- if (.Values.kafka).enabled }}
{{- $_ := set $env "MESSAGE_QUEUE_URL" .Values.kafka.brokers }}
{{- end }}
{{- $redis := $router.redis | default dict }}
{{- if or $redis.url $redis.existingSecret }}
{{- $_ := set $env "ROUTER_REDIS_URL" (dict "secretKeyRef" (dict "name" ($redis.existingSecret | default "isomer-redis") "key" "url")) }}
{{- end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "router" "values" $router "env" $env "signs" true "meters" true "seesEveryCall" true
  "stores" (include "isomer.store" . | fromJson).asyncInvocation
  "labels" (dict "application" "fission-router")
  "ports" (dict "http" $router.port "internal" $router.internalPort "functions" $functionsPort)
  "restartOn" (toJson (list $auth.authUsername $auth.jwtSigningKey ($redis.url | default "")))
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: router
  namespace: {{ .Release.Namespace | quote }}
  {{- $labels := merge (dict "svc" "router" "application" "fission-router") (include "isomer.labels" . | fromYaml) }}
  labels: {{- merge $labels ($router.svcLabels | default dict) | toYaml | nindent 4 }}
  {{- with $router.svcAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.routerServiceType }}
  selector: {svc: router}
  ports:
    - name: http
      port: 80
      targetPort: {{ int $router.port }}
      {{- if eq .Values.routerServiceType "NodePort" }}
      nodePort: {{ int .Values.routerPort }}
      {{- end }}
---
{{/* A Service of its own, so that exposing the public listener never exposes this one. */ -}}
apiVersion: v1
kind: Service
metadata:
  name: router-internal
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: router-internal
    application: fission-router
spec:
  selector: {svc: router}
  ports:
    - {name: internal, port: {{ int $router.internalPort }}, targetPort: {{ int $router.internalPort }}}
---
apiVersion: v1
kind: Service
metadata:
  name: router-functions
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: router-functions
spec:
  selector: {svc: router}
  ports:
    - {name: functions, port: {{ $functionsPort }}, targetPort: {{ $functionsPort }}}
{{- if $router.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: router
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: router}
  minReplicas: {{ int $router.autoscaling.minReplicas }}
  maxReplicas: {{ int $router.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int $router.autoscaling.targetCPUUtilizationPercentage }}}
{{- end }}
