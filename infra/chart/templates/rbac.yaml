{{/* Takes (list $ name namespace rules). Without a namespace, it is a ClusterRole. */}}
{{- define "isomer.role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ index . 2 | empty | ternary "ClusterRole" "Role" }}
metadata:
  name: {{ index . 1 }}
  {{- with index . 2 }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "isomer.labels" (first .) | nindent 4 }}
rules: {{- last . | toYaml | nindent 2 }}
{{- end }}

{{/* Takes (list $ roleKind roleName namespace subject [name]). Without a namespace, it binds everywhere. */}}
{{- define "isomer.binding" }}
{{- $name := gt (len .) 5 | ternary (last .) (index . 2) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ index . 3 | empty | ternary "ClusterRoleBinding" "RoleBinding" }}
metadata:
  name: {{ $name }}
  {{- with index . 3 }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "isomer.labels" (first .) | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 1 }}, name: {{ index . 2 }}}
subjects: [{{ index . 4 | toJson }}]
{{- end }}

{{- $home := .Release.Namespace }}
{{- $permissions := .Files.Get "permissions.yaml" | fromYaml }}
{{- $served := eq .Values.tenancy.mode "cluster" | ternary (list "") (include "isomer.namespaces" . | fromJsonArray) }}
{{- $tenancy := list
  (dict "apiGroups" (list "fission.io") "resources" (list "fissiontenants") "verbs" (list "list" "watch"))
  (dict "apiGroups" (list "") "resources" (list "namespaces") "verbs" (list "list" "watch"))
}}
{{- $handedOut := list "isomer-developer" }}
{{- range include "isomer.boundServices" . | fromJsonArray }}{{ $handedOut = append $handedOut (print "isomer-" . "-functions") }}{{ end }}
{{- $bind := dict "apiGroups" (list "rbac.authorization.k8s.io") "resources" (list "clusterroles") "resourceNames" $handedOut "verbs" (list "bind") }}
{{- $checkers := list }}
{{- /* The console has no rights of its own. */}}
{{- range $service, $_ := omit (include "isomer.services" . | fromJson) "console" }}
{{- $name := print "isomer-" $service }}
{{- $account := dict "kind" "ServiceAccount" "name" $name "namespace" $home }}
{{- $may := get $permissions $service }}
{{- if include "isomer.hasConnectors" $ }}
{{- range $place, $rules := $may.withConnectors }}{{ $_ := set $may $place (concat (get $may $place | default list) $rules) }}{{ end }}
{{- end }}
{{- $more := $may.withoutTenants | default list }}
{{- if include "isomer.hasTenants" $ }}{{ $more = concat $tenancy ($may.withTenants | default list) }}{{ end }}
{{- if eq $service "tenant-controller" }}{{ $more = append $more $bind }}{{ end }}
{{- $_ := set $may "everywhere" (concat ($may.everywhere | default list) $more) }}
{{- if $may.checksUsers }}
{{- $reviews := dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create") }}
{{- $_ := set $may "everywhere" (append $may.everywhere $reviews) }}
{{- $checkers = append $checkers $account }}
{{- end }}
{{- with $may.everywhere }}
{{- include "isomer.role" (list $ $name "" .) }}
{{- include "isomer.binding" (list $ "ClusterRole" $name "" $account) }}
{{- end }}
{{- with $may.functionNamespaces }}
{{- include "isomer.role" (list $ (print $name "-functions") "" .) }}
{{- range $served }}
{{- include "isomer.binding" (list $ "ClusterRole" (print $name "-functions") . $account) }}
{{- end }}
{{- end }}
{{- with $may.own }}
{{- include "isomer.role" (list $ $name $home .) }}
{{- /* Here, the bindings isomer-tenant-<namespace> are the tenants'. */}}
{{- $binding := eq $service "tenant-controller" | ternary "isomer-controller-of-tenants" $name }}
{{- include "isomer.binding" (list $ "Role" $name $home $account $binding) }}
{{- end }}
{{- end }}
---
# The cluster's client CA, against which users' certificates are checked.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: isomer-authentication-reader
  namespace: kube-system
  labels: {{- include "isomer.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects: {{- toYaml $checkers | nindent 2 }}
