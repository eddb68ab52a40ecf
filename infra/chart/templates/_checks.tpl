{{/* Takes (list $ "a.b"), and gives that value as JSON: null if it is absent. */}}
{{- define "isomer.valueAt" -}}
{{- $value := (first .).Values | toJson | fromJson }}
{{- range splitList "." (last .) }}
{{- if kindIs "map" $value }}{{ $value = pluck . $value | first }}{{ end }}
{{- end }}
{{- toJson $value }}
{{- end }}

{{/* Each of these gives one line for each problem. */}}

{{- define "isomer.fissionProblems" }}
{{- range $entry := (.Files.Get "fission-values.yaml" | fromYaml).refused }}
{{- range $path := $entry.values }}
{{- if not (has (include "isomer.valueAt" (list $ $path)) (list "null" "false" `""` (toJson $entry.except))) }}
{{ $path }} is a value of Fission's that cannot be honoured: {{ $entry.advice }}.
{{- end }}
{{- end }}
{{- end }}
{{- if regexMatch "(^|/)fission/fetcher$" .Values.fetcher.image }}
fetcher.image is Fission's, which cannot work with Isomer's executor: remove it and fetcher.imageTag.
{{- end }}
{{- /* Fission's image names hold their owner, and ours do not. */}}
{{- $ownerless := list }}
{{- range $name, $own := .Values }}
{{- if and (kindIs "map" $own) $own.image (has $name (list "router" "executor" "storagesvc" "releaseController" "tenantController" "access" "functionState" "eventing" "timer" "workflows" "console" "mcp" "openwhisk" "billing" "backup" "buildermgr" "fetcher" "nodeRuntime" "nodeBuilder" "pythonRuntime" "pythonBuilder")) }}
{{- if regexMatch `^ghcr\.io/[^/]+$` (include "isomer.image" (list $ $own)) }}
{{- $ownerless = append $ownerless ($own.repository | empty | ternary "repository" (print $name ".repository")) }}
{{- end }}
{{- end }}
{{- end }}
{{- range uniq $ownerless }}
{{ . }} is "ghcr.io", as in Fission's values, and no image is there without an owner: set it to where Isomer's images are, such as ghcr.io/OWNER, and remove Fission's imageTag.
{{- end }}
{{- end }}

{{- define "isomer.valueProblems" }}
{{- $namespaces := include "isomer.namespaces" . | fromJsonArray }}
{{- if has .Release.Namespace $namespaces }}
Namespace "{{ .Release.Namespace }}" would hold both functions and the master key: install with --namespace fission --create-namespace, and keep that one out of defaultNamespace and additionalFissionNamespaces.
{{- end }}
{{- range $namespaces }}
{{- if hasPrefix "kube-" . }}
Namespace "{{ . }}" is Kubernetes' own, and cannot hold functions: remove it from defaultNamespace and additionalFissionNamespaces.
{{- end }}
{{- end }}
{{- if and (not $namespaces) (eq .Values.tenancy.mode "static") }}
No namespace would be served: set defaultNamespace, or tenancy.mode=dynamic.
{{- end }}

{{- with .Values.internalAuth }}
{{- if and .secret (lt (len .secret) 32) }}
internalAuth.secret is shorter than 32 characters: give a longer one, or leave it empty to have one generated.
{{- end }}
{{- if and .existingSecret (or .secret .oldSecret) }}
internalAuth.existingSecret is set together with internalAuth.secret or oldSecret: keep one source.
{{- end }}
{{- end }}

{{- with .Values.router }}
{{- $needed := add (int .preStopSleep) (include "isomer.seconds" .gracefulShutdownTimeout) }}
{{- if le (int (.terminationGracePeriodSeconds | default 30)) $needed }}
router.terminationGracePeriodSeconds would cut off running calls: make it more than {{ $needed }}, which is preStopSleep plus gracefulShutdownTimeout.
{{- end }}
{{- if lt (list 8080 (int .port) (int .internalPort) (include "isomer.functionsPort" $ | int) | uniq | len) 4 }}
router.port, router.internalPort and router.functionsPort must differ from each other and from 8080, the port of the metrics.
{{- end }}
{{- if and (.redis).url (.redis).existingSecret }}
router.redis.existingSecret is set together with router.redis.url: keep one source.
{{- else if and (.redis).url (not (regexMatch `^rediss?://.` .redis.url)) }}
router.redis.url is not a URL: write it as redis://HOST:PORT, or with rediss:// for TLS.
{{- end }}
{{- if gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas) }}
router.autoscaling.maxReplicas must be at least minReplicas.
{{- end }}
{{- end }}

{{- with .Values.persistence }}
{{- if include "isomer.usesS3" $ }}
{{- if not .s3.bucketName }}
persistence.s3.bucketName is needed with storageType s3.
{{- end }}
{{- if not (or .s3.existingSecret (and .s3.accessKeyId .s3.secretAccessKey)) }}
S3 needs keys: set persistence.s3.existingSecret, or accessKeyId and secretAccessKey.
{{- end }}
{{- else if and (not .enabled) (gt (int $.Values.storagesvc.replicas) 1) }}
With persistence.enabled=false each storage pod would have archives of its own: set storagesvc.replicas=1.
{{- else if and .enabled (eq .accessMode "ReadWriteOncePod") (ne $.Values.storagesvc.deploymentStrategy.type "Recreate") }}
A ReadWriteOncePod volume cannot be shared during an update: set storagesvc.deploymentStrategy.type=Recreate.
{{- end }}
{{- end }}
{{- end }}

{{- define "isomer.storeProblems" }}
{{- $store := include "isomer.store" . | fromJson }}
{{- if and (not $store.hasValues) (has "true" (list (include "isomer.valueAt" (list . "statestore.enabled")) (include "isomer.valueAt" (list . "functionState.enabled")) (include "isomer.valueAt" (list . "asyncInvocation.enabled")))) }}
The state store's defaults are missing, as after --reuse-values from a chart without them: upgrade with --reset-then-reuse-values, and set no part of statestore, asyncInvocation, functionState or eventing to null.
{{- end }}
{{- if $store.external }}
{{- with .Values.statestore.external }}
{{- if eq (empty .dsn) (empty .existingSecret) }}
statestore.mode is "external", which needs one source for the database's URL: set either statestore.external.dsn, or statestore.external.existingSecret to a Secret with the key "dsn".
{{- else if and .dsn (not (regexMatch `^\s*(?i)postgres(ql)?://` .dsn)) }}
statestore.external.dsn is not a URL: write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE.
{{- end }}
{{- end }}
{{- else if $store.embedded }}
{{- with .Values.statestore }}
{{- if or .external.dsn .external.existingSecret }}
statestore.external names a database, but the bundled one would be used: set statestore.mode=external, or remove it.
{{- end }}
{{- if and .embedded.password .embedded.existingSecret }}
statestore.embedded.existingSecret is set together with statestore.embedded.password: keep one source.
{{- end }}
{{- end }}
{{- end }}
{{- if and $store.functionState (eq (int .Values.functionState.port) 8080) }}
functionState.port must differ from 8080, the port of the metrics.
{{- end }}
{{- end }}

{{/* Not empty if the object, found by `lookup`, exists and was not made by this chart. */}}
{{- define "isomer.isForeign" -}}
{{ if and . (ne (dig "metadata" "labels" "app.kubernetes.io/part-of" "" .) "isomer") }}true{{ end }}
{{- end }}

{{- define "isomer.clusterProblems" }}
{{- $home := .Release.Namespace }}
{{- if semverCompare "<1.32.0-0" .Capabilities.KubeVersion.Version }}
Isomer needs Kubernetes 1.32 or later, and this is {{ .Capabilities.KubeVersion.Version }}: upgrade the cluster. With `helm template`, pass --kube-version.
{{- end }}
{{- if include "isomer.isForeign" (lookup "apps/v1" "Deployment" $home "executor") }}
Fission is still installed in namespace "{{ $home }}": it must go first, but uninstalling it deletes the claim fission-storage-pvc with every uploaded archive. If it has that claim, run `kubectl annotate pvc -n {{ $home }} fission-storage-pvc helm.sh/resource-policy=keep`, then `helm upgrade` Fission at its present version with --reuse-values --set persistence.existingClaim=fission-storage-pvc, and only then uninstall it. Read docs/from-fission.md before you start.
{{- else if and .Values.internalAuth.enabled (not .Values.internalAuth.existingSecret) }}
{{- if include "isomer.isForeign" (lookup "v1" "Secret" $home "fission-internal-auth") }}
Secret "fission-internal-auth" is left from Fission, which copies that key to function namespaces. Delete it and its copies: kubectl delete secret --all-namespaces --field-selector metadata.name=fission-internal-auth. If it is your own, set internalAuth.existingSecret to it.
{{- end }}
{{- end }}
{{- if and (or .Values.internalAuth.secret .Values.internalAuth.oldSecret) (include "isomer.isRotating" .) }}
internalAuth.secret or oldSecret would undo a rotation that is under way: leave them out, or first run `isomer rotate-keys` to its end.
{{- end }}
{{- if and (eq .Values.tenancy.mode "cluster") (include "isomer.lacksTenantFields" .) }}
The cluster's FissionTenant CRD has no field "trusted", so tenancy.mode=cluster would confine every namespace as a customer's: pass --set crds.takeOver=true --take-ownership, and on Helm 4 --force-conflicts. With crds.mode=none, apply generated/crds/ first.
{{- end }}
{{- with lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "isomer-executor" }}
{{- if not (include "isomer.owns" (list $ .)) }}
A cluster holds one Isomer, and this one has the release "{{ dig "metadata" "annotations" "meta.helm.sh/release-name" "" . }}" in namespace "{{ dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" . }}": upgrade or uninstall that.
{{- end }}
{{- end }}
{{- end }}
