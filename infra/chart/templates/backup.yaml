{{- $backup := .Values.backup | default dict }}
{{- if or $backup.enabled $backup.restoring }}
{{- $home := .Release.Namespace }}
{{- $name := $backup.restoring | ternary "isomer-restore" "isomer-backup" }}
{{- $account := dict "kind" "ServiceAccount" "name" $name "namespace" $home }}
{{- $security := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) }}
{{- $idle := dict
  "imagePullPolicy" .Values.pullPolicy "securityContext" $security
  "command" (list "node" "-e" "process.on('SIGTERM', () => process.exit()); setInterval(() => {}, 1e9)")
}}
{{- $env := list
  (dict "name" "POD_NAMESPACE" "value" $home)
  (dict "name" "FISSION_RESOURCE_NAMESPACES" "value" (include "isomer.namespaces" . | fromJsonArray | join ","))
}}
{{- $main := merge (dict "name" "resources" "image" (include "isomer.image" (list . $backup)) "env" $env "resources" ($backup.resources | default dict)) $idle }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote $home }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
{{- include "isomer.role" (list . $name "" (get (.Files.Get "permissions.yaml" | fromYaml) (trimPrefix "isomer-" $name)).everywhere) }}
{{- include "isomer.binding" (list . "ClusterRole" $name "" $account) }}
---
{{- if not $backup.restoring }}
# K8up runs this pod while a backup is taken, and saves what the command prints.
apiVersion: k8up.io/v1
kind: PreBackupPod
metadata:
  name: {{ $name }}
  namespace: {{ quote $home }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  backupCommand: node /isomer/main.mjs dump
  fileExtension: .ndjson
  pod:
    spec: {{- include "isomer.pod" (list . $backup (dict "serviceAccountName" $name "containers" (list $main))) | nindent 6 }}
{{- else }}
{{- $store := include "isomer.store" . | fromJson }}
{{- if or $store.embedded $store.external }}
{{- range $variable, $value := (include "isomer.storeAccess" . | fromYaml).env }}
{{- $env = append $env (dict "name" $variable (kindIs "map" $value | ternary "valueFrom" "value") $value) }}
{{- end }}
{{- end }}
{{- $pod := dict "serviceAccountName" $name "containers" (list (set $main "env" $env)) }}
{{- if and .Values.persistence.enabled (not (include "isomer.usesS3" .)) }}
{{- $claim := dict "claimName" (.Values.persistence.existingClaim | default "fission-storage-pvc") }}
{{- $_ := set $pod "volumes" (list (dict "name" "archives" "persistentVolumeClaim" $claim)) }}
{{- /* Of our images, only a runtime's has tar. */}}
{{- $archives := dict "name" "archives" "image" (include "isomer.image" (list . .Values.nodeRuntime)) "volumeMounts" (list (dict "name" "archives" "mountPath" "/fission")) }}
{{- $_ := set $pod "containers" (append $pod.containers (merge $archives $idle)) }}
{{- end }}
# infra/backup/restore.sh works through this pod. Its files must belong to storage's user.
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
  namespace: {{ quote $home }}
  labels:
    {{- include "isomer.labels" . | nindent 4 }}
    svc: restore
spec: {{- include "isomer.pod" (list . (merge (pick .Values.storagesvc "securityContext" "extraCoreComponentPodConfig") (omit $backup "securityContext" "extraCoreComponentPodConfig")) $pod) | nindent 2 }}
{{- end }}
{{- end }}
