{{- if and .Values.admissionPolicies.enabled (include "isomer.hasTenants" .) }}
{{- $home := quote .Release.Namespace }}
# What the tenant controller may write, and whom it may bind.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-tenant-controller
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $group, $resources := dict
        "" (list "namespaces" "secrets" "configmaps" "serviceaccounts" "resourcequotas" "limitranges")
        "networking.k8s.io" (list "networkpolicies")
        "rbac.authorization.k8s.io" (list "rolebindings")
        "fission.io" (list "fissiontenants")
      }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: {{ toJson $resources }}
      {{- end }}
  matchConditions:
    - name: by-the-tenant-controller
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:isomer-tenant-controller"
  variables:
    - {name: kind, expression: request.resource.resource}
    - {name: name, expression: 'request.?name.orValue("")'}
    - {name: place, expression: 'variables.kind == "namespaces" ? variables.name : request.?namespace.orValue("")'}
    - {name: atHome, expression: 'variables.place == {{ $home }}'}
    - {name: after, expression: dyn(object)}
    - {name: before, expression: dyn(oldObject)}
    - {name: labels, expression: 'object == null ? {} : variables.after.metadata.?labels.orValue({})'}
    - {name: oldLabels, expression: 'oldObject == null ? {} : variables.before.metadata.?labels.orValue({})'}
    - {name: notes, expression: 'object == null ? {} : variables.after.metadata.?annotations.orValue({})'}
    - {name: oldNotes, expression: 'oldObject == null ? {} : variables.before.metadata.?annotations.orValue({})'}
    # The one binding that each name may be, as [kind of role, role, the account's namespace, account].
    - name: grant
      expression: >-
        !variables.name.startsWith("isomer-tenant-") ? [] :
        variables.atHome ? ["Role", "isomer-tenant-cli", variables.name.substring(14), "isomer-developer"] :
        variables.name == "isomer-tenant-developer" ? ["ClusterRole", "isomer-developer", variables.place, "isomer-developer"] :
        ["ClusterRole", "isomer-" + variables.name.substring(14) + "-functions", {{ $home }}, "isomer-" + variables.name.substring(14)]
  validations:
    - expression: >-
        !variables.place.startsWith("kube-") && (!variables.atHome || variables.kind in ["configmaps", "rolebindings"])
      message: The tenant controller writes only in tenants' namespaces.
    - expression: >-
        variables.kind in ["namespaces", "fissiontenants"] || (
        variables.kind == "secrets" ? variables.name == "fission-internal-auth-keys" :
        variables.kind == "serviceaccounts" ? variables.name in ["fission-fetcher", "fission-builder", "isomer-developer"] :
        variables.name.startsWith(variables.kind == "configmaps" ? "isomer-tenancy-" : "isomer-tenant"))
      message: The tenant controller writes only objects with its own names.
    - expression: >-
        variables.kind != "secrets" || request.operation != "CREATE" || variables.after.?type.orValue("Opaque") == "Opaque"
      message: The tenant controller makes only Opaque Secrets.
    # One that someone else has changed may still lose its finalizers, on the way to being replaced.
    - expression: >-
        variables.kind != "rolebindings" || object == null ||
        (oldObject != null && variables.after.?subjects == variables.before.?subjects) ||
        (size(variables.after.?subjects.orValue([])) == 1 && variables.after.subjects.all(subject,
          subject.kind == "ServiceAccount" && variables.grant == [string(variables.after.roleRef.kind),
            string(variables.after.roleRef.name), string(subject.?namespace.orValue("")), string(subject.name)]))
      message: The tenant controller binds only a tenant's developers and the platform's services, each to its own role.
    - expression: >-
        variables.kind != "namespaces" || object == null || (
        [variables.labels, variables.oldLabels].all(some, some.all(key,
          key in ["fission.io/enabled", "isomer.dev/inline-code-refused", "kubernetes.io/metadata.name"] ||
          variables.labels[?key] == variables.oldLabels[?key])) &&
        [variables.notes, variables.oldNotes].all(some, some.all(key,
          key == "isomer.dev/key-generation" || variables.notes[?key] == variables.oldNotes[?key])))
      message: The tenant controller changes only its own labels and annotation on a Namespace.
    - expression: >-
        variables.kind != "namespaces" || object != null ||
        (variables.oldLabels[?"fission.io/enabled"].orValue("") == "false" &&
          !(variables.name in {{ append (eq .Values.tenancy.mode "cluster" | ternary list (include "isomer.namespaces" . | fromJsonArray)) "default" | uniq | toJson }}))
      message: The tenant controller deletes only a Namespace that its tenant has left.
    - expression: >-
        variables.kind != "fissiontenants" || request.operation != "UPDATE" || variables.after.spec == variables.before.spec
      message: The tenant controller may change finalizers, but not change a spec.
{{- include "isomer.policyBinding" (list . "isomer-tenant-controller") }}
---
# Code inside a Package goes past storage, and the executor holds it in memory. The tenant controller sets the label.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-inline-code
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: isomer.dev/inline-code-refused, operator: Exists}
    resourceRules:
      - {apiGroups: [fission.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [packages]}
  variables:
    {{- range $name, $package := dict "after" "object" "before" "oldObject" }}
    - name: {{ $name }}
      expression: >-
        {{ $package }} == null ? 0 :
        size(dyn({{ $package }}).?spec.?source.?literal.orValue("")) +
        size(dyn({{ $package }}).?spec.?deployment.?literal.orValue(""))
    {{- end }}
    - {name: cause, expression: 'dyn(namespaceObject).metadata.?labels[?"isomer.dev/inline-code-refused"].orValue("")'}
  validations:
    - expression: variables.after <= variables.before || variables.cause != "storedBytes"
      message: >-
        The tenant has reached quotas.storedBytes, so its Packages take no more code.
        Delete packages, state or dead letters, or ask for a higher quota.
    - expression: variables.after <= variables.before || variables.cause != "inlineBytes"
      message: >-
        The tenant's Packages hold as much inline code as they may.
        Delete some, as with "isomer pkg delete --orphan", or give this one a URL or an image.
{{- include "isomer.policyBinding" (list . "isomer-inline-code") }}
{{- end }}
