{{- if .Values.admissionPolicies.enabled }}
# What RBAC cannot keep from a holder of the role isomer-developer.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-developer
  labels: {{- include "isomer.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, {{ quote .Release.Namespace }}]}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [secrets]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}
      - {apiGroups: [fission.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*"], scope: Namespaced}
      - {apiGroups: [fission.io], apiVersions: [v1], operations: [UPDATE], resources: [packages/status]}
  variables:
    # Known by its name, because a write may get here just after the tenant's deletion has taken its rights.
    - {name: byTenant, expression: 'request.userInfo.username.endsWith(":isomer-developer")'}
    # Whoever may create pods has every account of the namespace anyway. It is worked out only for a write in question.
    - name: byDeveloper
      expression: >-
        variables.byTenant ||
        authorizer.group("fission.io").resource("functions").namespace(request.namespace).check("create").allowed() &&
        !authorizer.group("").resource("pods").namespace(request.namespace).check("create").allowed()
    - {name: isSecret, expression: request.resource.resource == "secrets"}
    - {name: finalizers, expression: 'object == null ? [] : dyn(object).metadata.?finalizers.orValue([])'}
    - {name: oldFinalizers, expression: 'oldObject == null ? [] : dyn(oldObject).metadata.?finalizers.orValue([])'}
    # A manifest that was saved from a cluster has these, and the services release them.
    - name: released
      expression: >-
        request.resource.resource == "functions" && !variables.byTenant
        ? ["fission.io/function-cleanup", "fission.io/state-cleanup"] : []
    - {name: status, expression: 'dyn(object).?status.orValue({})'}
    - {name: oldStatus, expression: 'dyn(oldObject).?status.orValue({})'}
    - name: asksForRebuild
      expression: >-
        variables.oldStatus[?"buildstatus"].orValue("") == "failed" &&
        variables.status[?"buildstatus"].orValue("") == "pending" &&
        [variables.status, variables.oldStatus].all(some, some.all(field,
          field == "buildstatus" || variables.status[?field] == variables.oldStatus[?field]))
  validations:
    - expression: request.?subResource.orValue("") != "status" || variables.asksForRebuild || !variables.byDeveloper
      message: A developer may change a Package's buildstatus from failed to pending, and nothing else of its status.
    - expression: >-
        !variables.isSecret || object == null ||
        dyn(object).?type.orValue("") != "kubernetes.io/service-account-token" || !variables.byDeveloper
      message: A developer may not ask for a ServiceAccount's token through a Secret. Ask an administrator for a kubeconfig.
    - expression: >-
        !variables.isSecret || request.?name.orValue("") != "fission-internal-auth-keys" || !variables.byDeveloper
      message: The Secret fission-internal-auth-keys is the platform's. Give yours another name.
    - expression: >-
        !variables.isSecret || request.?name.orValue("") != "fission-internal-auth-builder" || !variables.byDeveloper
      message: The Secret fission-internal-auth-builder is the platform's. Give yours another name.
    # KEDA's operator takes addresses from it, which mq-trigger has judged.
    - expression: >-
        !variables.isSecret || ![dyn(object), dyn(oldObject)].exists(secret,
          secret != null && secret.metadata.name.startsWith("fission-internal-auth-connector-")) || !variables.byDeveloper
      message: A connector's Secret is the platform's. Change the trigger, or the Secret that it names.
    - expression: >-
        variables.finalizers.all(name, name in variables.oldFinalizers || name in variables.released) ||
        !variables.byDeveloper
      message: A developer may not add a finalizer, which would keep the namespace from being deleted. Remove it from metadata.
{{- include "isomer.policyBinding" (list . "isomer-developer") }}
{{- end }}
