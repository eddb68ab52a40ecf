{{- $storage := .Values.storagesvc }}
{{- $persistence := .Values.persistence }}
{{- $s3 := $persistence.s3 }}
{{- $labels := dict "application" "fission-storage" }}
{{- $env := dict
  "CLUSTER_DOMAIN" .Values.clusterDomain
  "STORAGE_DRAIN_SECONDS" (include "isomer.drainSeconds" $storage)
  "STORAGE_MAX_ARCHIVE_SIZE_MIB" $storage.maxArchiveSizeMib
  "STORAGE_IMPORT_ALLOW" (join "," $storage.imports.allow)
  "STORAGE_IMPORT_DENY" (join "," $storage.imports.deny)
  "TENANT_EGRESS_DENY" (join "," ((.Values.tenancy).egress).deny)
  "UV_THREADPOOL_SIZE" 16
  "FETCHER_ALLOW_INSECURE_REGISTRIES" .Values.fetcher.allowInsecureRegistries
  "PRUNE_ENABLED" $storage.archivePruner.enabled
  "PRUNE_INTERVAL" $storage.archivePruner.interval
}}
{{- $volume := dict "name" "archives" "emptyDir" dict }}
{{- $pod := dict }}
{{- if include "isomer.usesS3" . }}
{{- $_ := merge $env (dict "STORAGE_TYPE" "s3" "STORAGE_S3_BUCKET_NAME" $s3.bucketName "STORAGE_S3_SUB_DIR" $s3.subDir "STORAGE_S3_REGION" $s3.region "STORAGE_S3_ENDPOINT" $s3.endPoint) }}
{{- range $variable, $key := dict "STORAGE_S3_ACCESS_KEY_ID" "accessKeyId" "STORAGE_S3_SECRET_ACCESS_KEY" "secretAccessKey" }}
{{- $_ := set $env $variable (dict "secretKeyRef" (dict "name" ($s3.existingSecret | default "isomer-s3") "key" $key)) }}
{{- end }}
{{- else if $persistence.enabled }}
{{- $volume = dict "name" "archives" "persistentVolumeClaim" (dict "claimName" ($persistence.existingClaim | default "fission-storage-pvc")) }}
{{- if eq $persistence.accessMode "ReadWriteOnce" }}
{{- /* The volume attaches to one node, so a new pod can start beside the old one only there. */}}
{{- $beside := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" (dict "svc" "storagesvc")) }}
{{- $_ := set $pod "affinity" (dict "podAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $beside))) }}
{{- end }}
{{- /* A claim that Fission left is used as it is. */}}
{{- $stored := lookup "v1" "PersistentVolumeClaim" .Release.Namespace "fission-storage-pvc" }}
{{- if and (not $persistence.existingClaim) (or (not $stored) (include "isomer.owns" (list . $stored))) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fission-storage-pvc
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
  annotations:
    {{- include "isomer.keep" $ | nindent 4 }}
    k8up.io/backup: "true"
spec:
  accessModes: [{{ $persistence.accessMode }}]
  resources:
    requests: {storage: {{ quote $persistence.size }}}
  {{- with $persistence.storageClass }}
  storageClassName: {{ eq . "-" | ternary "" . | quote }}
  {{- end }}
---
{{- end }}
{{- end }}
{{ include "isomer.deployment" (dict
  "root" . "name" "storagesvc" "values" $storage "env" $env "signs" true "labels" $labels
  "ports" (dict "http" 8000)
  "pod" (set $pod "volumes" (list $volume))
  "mounts" (list (dict "name" "archives" "mountPath" "/fission"))
  "restartOn" (toJson (list $s3.accessKeyId $s3.secretAccessKey))
) }}
---
apiVersion: v1
kind: Service
metadata:
  name: storagesvc
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    {{- toYaml $labels | nindent 4 }}
    svc: storagesvc
spec:
  selector: {svc: storagesvc}
  ports:
    - {name: http, port: 80, targetPort: 8000}
