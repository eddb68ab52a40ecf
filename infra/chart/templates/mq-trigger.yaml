{{- if (include "isomer.store" . | fromJson).eventing }}
{{- $values := get (include "isomer.services" . | fromJson) "mqtrigger-statestore" }}
{{- $env := dict
  "ROUTER_INTERNAL_URL" (print (include "isomer.url" (list . "router-internal")) ":" (int .Values.router.internalPort))
  "MQ_DRAIN_SECONDS" (include "isomer.drainSeconds" $values)
  "MQ_BROKER_ALLOW" (join "," ($values.brokers).allow)
  "MQ_BROKER_DENY" (join "," ($values.brokers).deny)
  "TENANT_EGRESS_DENY" (join "," ((.Values.tenancy).egress).deny)
  "UV_THREADPOOL_SIZE" 16
  "CLUSTER_DOMAIN" .Values.clusterDomain
}}
{{- $volumes := list }}
{{- $mounts := list }}
{{- $ports := dict }}
{{- $kafkaFiles := include "isomer.kafkaFiles" . | fromJson }}
{{- $restartOn := list $kafkaFiles }}

{{- if (.Values.kafka).enabled }}
{{- $kafka := .Values.kafka }}
{{- $tls := ($kafka.authentication).tls | default dict }}
{{- $_ := merge $env (dict "MESSAGE_QUEUE_URL" $kafka.brokers "TLS_ENABLED" $tls.enabled "INSECURE_SKIP_VERIFY" $tls.insecureSkipVerify) }}
{{- with ($kafka.authentication).existingSecret | default (empty $kafkaFiles | ternary "" "mqtrigger-kafka-secrets") }}
{{- $volumes = append $volumes (dict "name" "kafka" "secret" (dict "secretName" .)) }}
{{- $mounts = append $mounts (dict "name" "kafka" "mountPath" "/etc/fission/secrets" "readOnly" true) }}
{{- end }}
{{- end }}

{{- if include "isomer.hasConnectors" . }}
{{- $keda := .Values.mqt_keda }}
{{- $_ := merge $env (dict
  "CONNECTOR_IMAGE" (include "isomer.image" (list . $values))
  "CONNECTOR_IMAGE_PULL_POLICY" .Values.pullPolicy
  "CONNECTOR_ROUTER_URL" (print (include "isomer.url" (list . "router-functions")) ":" (include "isomer.functionsPort" .))
  "CONNECTOR_PLATFORM_URL" (print (include "isomer.url" (list . "mqtrigger")) ":8896")
  "KEDA_SCALER_HOSTS" (join "," $keda.scalerHosts)
  "POD_POLICY_PATH" "/etc/isomer/policy.yaml"
) }}
{{- $_ := set $env "CONNECTOR_MAX_PODS" $keda.maxPodsPerTenant }}
{{- range $key, $type := dict "aws_sqs" "AWS-SQS-QUEUE" "awskinesis" "AWS-KINESIS-STREAM" "gcp_pubsub" "GCP-PUBSUB" }}
{{- $own := get ($keda.connector_images | default dict) $key | default dict }}
{{- with $own.image }}
{{- $tag := $own.tag | default "" }}
{{- $_ := set $env (print $type "_IMAGE") (empty $tag | ternary . (print . (hasPrefix "sha256:" $tag | ternary "@" ":") $tag)) }}
{{- end }}
{{- end }}
{{- $_ := set $ports "connectors" 8896 }}
{{- $volumes = append $volumes (dict "name" "pod-policy" "configMap" (dict "name" "isomer-pod-policy")) }}
{{- $mounts = append $mounts (dict "name" "pod-policy" "mountPath" "/etc/isomer" "readOnly" true) }}
{{- $restartOn = append $restartOn (pick .Values "runtimePodSpec" "imagePullSecrets") }}
{{- end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "mqtrigger-statestore" "values" $values "env" $env "signs" true "stores" true
  "ports" $ports "pod" (dict "volumes" $volumes) "mounts" $mounts "restartOn" (toJson $restartOn)
) }}
{{- with $kafkaFiles }}
---
apiVersion: v1
kind: Secret
metadata:
  name: mqtrigger-kafka-secrets
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
data:
  {{- range $key, $text := . }}
  {{ $key }}: {{ b64enc $text | quote }}
  {{- end }}
{{- end }}
{{- if include "isomer.hasConnectors" . }}
---
apiVersion: v1
kind: Service
metadata:
  name: mqtrigger
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: mqtrigger-statestore
spec:
  selector: {svc: mqtrigger-statestore}
  ports:
    - {name: connectors, port: 8896, targetPort: 8896}
{{- end }}
{{- end }}
