{{/* Takes (list $ name namespace podSelector ingress). */}}
{{- define "isomer.networkPolicy" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: isomer-{{ index . 1 }}
  namespace: {{ index . 2 | quote }}
  labels: {{- include "isomer.labels" (first .) | nindent 4 }}
spec:
  podSelector: {{- index . 3 | toYaml | nindent 4 }}
  policyTypes: [Ingress]
  ingress: {{- last . | toYaml | nindent 4 }}
{{- end }}

{{- define "isomer.flows" }}
{{- $store := include "isomer.store" . | fromJson }}
{{- $home := dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace) }}
peers:
  - &router { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: router } } }
  - &executor { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: executor } } }
  - &access { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: access } } }
  - &tenants { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: tenant-controller } } }
  - &builder { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: buildermgr } } }
  - &openwhisk { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: openwhisk } } }
  - &console { namespaceSelector: {{ toJson $home }}, podSelector: { matchLabels: { svc: console } } }
  - &functions
    namespaceSelector: {}
    podSelector: &functionPods { matchExpressions: [{ key: executorType, operator: In, values: [poolmgr, newdeploy] }] }
  - &connectors
    namespaceSelector: {}
    podSelector: { matchExpressions: [{ key: isomer.dev/connector, operator: Exists }] }
metrics: &metrics
  ports: [{ port: 8080 }]
  {{- with .Values.networkPolicy.metricsFrom }}
  from: {{ toJson . }}
  {{- else }}
  from:
    - namespaceSelector: {}
      podSelector:
        matchExpressions: [{ key: executorType, operator: DoesNotExist }, { key: isomer.dev/builder, operator: DoesNotExist }]
  {{- end }}
services:
  router:
    - *metrics
    - ports: [{ port: {{ int .Values.router.port }} }]
    - ports: [{ port: {{ int .Values.router.internalPort }} }]
      from:
        - podSelector: {}
        {{- range .Values.networkPolicy.routerInternalFrom }}
        - {{ toJson . }}
        {{- end }}
    - { ports: [{ port: {{ include "isomer.functionsPort" . }} }], from: [*functions, *connectors] }
  executor:
    - *metrics
    - { ports: [{ port: 8888 }], from: [*router, *executor, *access, *openwhisk, *console] }
  storagesvc:
    - *metrics
    - { ports: [{ port: 8000 }], from: [*executor, *functions, *access, *tenants, *builder, *openwhisk, *console] }
  buildermgr:
    - *metrics
    - { ports: [{ port: 8897 }], from: [*access] }
  release-controller:
    - *metrics
  {{- if $store.functionState }}
  statesvc:
    - *metrics
    - { ports: [{ port: {{ int .Values.functionState.port }} }], from: [*functions, *access] }
  {{- end }}
  tenant-controller:
    - *metrics
    - { ports: [{ port: 8894 }], from: [*access] }
  billing-ingest:
    - *metrics
    - ports: [{ port: 8895 }]
      from:
        - *router
        - *executor
        - *access
        - *tenants
        - *openwhisk
        - *console
        {{- range ((.Values.billing).ingest).from }}
        - {{ toJson . }}
        {{- end }}
  {{- /* A port-forward arrives on its loopback. */}}
  access:
    - *metrics
  mqtrigger-statestore:
    - *metrics
    - { ports: [{ port: 8896 }], from: [*connectors] }
  event-trigger:
    - *metrics
  {{- if include "isomer.hasWorkflows" . }}
  workflow:
    - *metrics
    - { ports: [{ port: {{ int .Values.workflows.port }} }], from: [*router, *access, *console] }
  {{- end }}
  {{- if include "isomer.hasConsole" . }}
  console:
    - *metrics
    - ports: [{ port: {{ int .Values.console.port }} }]
      {{- with .Values.console.from }}
      from: {{ toJson . }}
      {{- end }}
  {{- end }}
  {{- if include "isomer.hasMcp" . }}
  mcp:
    - *metrics
    - ports: [{ port: {{ int .Values.mcp.port }} }]
      {{- with .Values.mcp.from }}
      from: {{ append . (dict "podSelector" (dict "matchLabels" (dict "svc" "mcp"))) | toJson }}
      {{- end }}
  {{- end }}
  {{- if include "isomer.hasOpenWhisk" . }}
  openwhisk:
    - *metrics
    - ports: [{ port: {{ int .Values.openwhisk.port }} }]
      {{- with .Values.openwhisk.from }}
      from:
        - *functions
        {{- range . }}
        - {{ toJson . }}
        {{- end }}
      {{- end }}
  {{- end }}
  statestore:
    - ports: [{ port: 5432 }]
      from:
        - podSelector:
            matchExpressions:
              - { key: svc, operator: In, values: [router, statesvc, mqtrigger-statestore, event-trigger, workflow, openwhisk, tenant-controller, billing-ingest, restore] }
functions:
  functions:
    pods: *functionPods
    ingress:
      - { ports: [{ port: 8888 }], from: [*router] }
      - { ports: [{ port: 8000 }, { port: 8888 }], from: [*executor] }
  builders:
    pods: { matchExpressions: [{ key: isomer.dev/builder, operator: Exists }] }
    ingress: [{ ports: [{ port: 8000 }, { port: 8001 }], from: [*builder] }]
  {{- /* These choose their own port. */}}
  container-functions:
    pods: { matchLabels: { executorType: container } }
    ingress: [{ from: [*router, *executor] }]
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $flows := include "isomer.flows" . | fromYaml }}
{{- $services := include "isomer.services" . | fromJson }}
{{- if (include "isomer.store" . | fromJson).embedded }}{{ $_ := set $services "statestore" true }}{{ end }}
{{- if include "isomer.accessPods" . | fromJsonArray }}{{ $_ := set $services "access" true }}{{ end }}
{{- range $service, $_ := $services }}
{{- $pods := dict "matchLabels" (dict "svc" $service) }}
{{- include "isomer.networkPolicy" (list $ $service $.Release.Namespace $pods (get $flows.services $service)) }}
{{- end }}
{{- range $namespace := include "isomer.namespaces" . | fromJsonArray }}
{{- range $name, $policy := $flows.functions }}
{{- include "isomer.networkPolicy" (list $ $name $namespace $policy.pods $policy.ingress) }}
{{- end }}
{{- end }}
{{- end }}
