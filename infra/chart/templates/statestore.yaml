{{- if (include "isomer.store" . | fromJson).embedded }}
{{- $own := .Values.statestore.embedded }}
{{- $selector := dict "svc" "statestore" "application" "fission-statestore" }}
{{- $labels := merge (include "isomer.labels" . | fromYaml) $selector }}

{{- /* A replica takes 11 connections, and during an update its successor runs beside it. The floor spares most scaling a restart. */}}
{{- $router := .Values.router }}
{{- $routers := $router.autoscaling.enabled | ternary $router.autoscaling.maxReplicas $router.replicas }}
{{- $replicas := add (int $routers) (int .Values.functionState.replicas) }}
{{- range pick (include "isomer.services" . | fromJson) "mqtrigger-statestore" "event-trigger" "workflow" "openwhisk" "tenant-controller" "billing-ingest" }}{{ $replicas = add $replicas (int .replicas) }}{{ end }}
{{- $settings := dict
  "listen_addresses" "*"
  "unix_socket_directories" "/tmp"
  "hba_file" "/etc/statestore/pg_hba.conf"
  "max_connections" (mul $replicas 22 | add 10 | max 250)
  "tcp_keepalives_idle" 60
  "tcp_keepalives_interval" 10
}}
{{- range $name, $value := $own.settings }}{{ $_ := set $settings $name $value }}{{ end }}

{{- $files := dict
  "start.sh" (.Files.Get "start-postgres.sh")
  "pg_hba.conf" "local all all trust\nhost isomer isomer all scram-sha-256\n"
}}
{{- /* PostgreSQL refuses a user who has no name, and images differ in the number of theirs. */}}
{{- $user := and $own.securityContext.enabled $own.securityContext.runAsUser }}
{{- with $user }}
{{- $_ := set $files "passwd" (printf "postgres:x:%d:%d::/tmp:/bin/sh\n" (int .) (int $own.securityContext.runAsGroup)) }}
{{- end }}

{{- $data := dict "name" "data" "emptyDir" dict }}
{{- with include "isomer.storeClaim" . }}
{{- $data = dict "name" "data" "persistentVolumeClaim" (dict "claimName" .) }}
{{- $stored := lookup "v1" "PersistentVolumeClaim" $.Release.Namespace . }}
{{- if and (not $own.existingClaim) (or (not $stored) (include "isomer.owns" (list $ $stored))) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "isomer.labels" $ | nindent 4 }}
  annotations:
    {{- include "isomer.keep" $ | nindent 4 }}
    {{- /* A copy of a running database's files is no backup. K8up takes the pod's dump instead. */}}
    k8up.io/backup: "false"
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: {{ quote $own.storageSize }}}
  {{- with $own.storageClassName | default $.Values.persistence.storageClass }}
  storageClassName: {{ eq . "-" | ternary "" . | quote }}
  {{- end }}
---
{{- end }}
{{- end }}
{{- $pod := dict "automountServiceAccountToken" false "volumes" (list
  $data
  (dict "name" "shm" "emptyDir" (dict "medium" "Memory" "sizeLimit" "256Mi"))
  (dict "name" "files" "configMap" (dict "name" "isomer-statestore"))
  (dict "name" "secret" "secret" (dict
    "secretName" ($own.existingSecret | default "statestore-password")
    "items" (list (dict "key" "password" "path" "password"))
  ))
) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer-statestore
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "isomer.labels" . | nindent 4 }}
data: {{- toYaml $files | nindent 2 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: statestore
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  replicas: 1
  serviceName: statestore
  {{- /* Otherwise a pod that cannot start would hold up the upgrade that mends it. */}}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
      annotations:
        isomer.dev/settings-checksum: {{ list $files (include "isomer.storePassword" .) | toJson | sha256sum | trunc 16 | quote }}
        {{- /* restic compresses, and finds what two dumps share only if they are not compressed already. */}}
        k8up.io/backupcommand: pg_dump --format=custom --compress=0 isomer
        k8up.io/file-extension: .pgdump
    spec:
      {{- include "isomer.pod" (list . $own $pod) | nindent 6 }}
      containers:
        - name: statestore
          image: {{ include "isomer.image" (list . $own) | quote }}
          imagePullPolicy: {{ .Values.pullPolicy }}
          command: [sh, /etc/statestore/start.sh]
          args:
            {{- range $name, $value := $settings }}
            - {{ print "--" $name "=" (include "isomer.text" $value) | quote }}
            {{- end }}
          env:
            {{- /* No version in the path: a newer major must refuse the old data, and not start empty beside it. */}}
            - {name: PGDATA, value: /var/lib/postgresql/statestore}
            - {name: PGHOST, value: /tmp}
            - {name: PGUSER, value: postgres}
            - {name: TZ, value: UTC}
          ports:
            - {name: postgres, containerPort: 5432}
          {{- /* Recovery after a crash may take long, and a restart would only begin it again. */}}
          startupProbe:
            exec: {command: [pg_isready]}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 1800
          readinessProbe:
            exec: {command: [pg_isready]}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 3
          livenessProbe:
            exec: {command: [pg_isready]}
            periodSeconds: 60
            timeoutSeconds: 10
            failureThreshold: 10
          lifecycle:
            {{- /* On SIGTERM it would wait for the services to hang up, which they never do. */}}
            preStop:
              exec: {command: [pg_ctl, stop, --mode=fast, --no-wait]}
          resources: {{- toYaml ($own.resources | default dict) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
            - {name: files, mountPath: /etc/statestore, readOnly: true}
            - {name: secret, mountPath: /etc/statestore-secret, readOnly: true}
            {{- if $user }}
            - {name: files, mountPath: /etc/passwd, subPath: passwd, readOnly: true}
            {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: statestore
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector: {svc: statestore}
  ports:
    - {name: postgres, port: 5432, targetPort: 5432}
{{- end }}
