# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-httptriggers
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - fission.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - httptriggers
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: "!(variables.spec.?relativeurl.orValue(null) in variables.unset) || !(variables.spec.?prefix.orValue(null) in variables.unset)"
      message: 'spec.relativeurl: is required; set it, or prefix, to a path such as "/hello"'
    - expression: (variables.spec.?relativeurl.orValue(null) in variables.unset) || variables.spec.?relativeurl.orValue("").startsWith("/")
      message: 'spec.relativeurl: must start with "/"'
    - expression: variables.spec.?relativeurl.orValue("") != "/"
      message: 'spec.relativeurl: must not be "/" alone; choose a longer path, such as "/app"'
    - expression: '!(".." in variables.spec.?relativeurl.orValue("").split("/"))'
      message: 'spec.relativeurl: must not have a ".." segment; remove it'
    - expression: '!(variables.spec.?relativeurl.orValue("") in ["/router-healthz","/readyz","/_version","/auth/login"] || variables.spec.?relativeurl.orValue("").startsWith("/fission-function/"))'
      message: "spec.relativeurl: belongs to the router itself; choose another path"
    - expression: (variables.spec.?prefix.orValue(null) in variables.unset) || variables.spec.?prefix.orValue("").startsWith("/")
      message: 'spec.prefix: must start with "/"'
    - expression: variables.spec.?prefix.orValue("") != "/"
      message: 'spec.prefix: must not be "/" alone; choose a longer path, such as "/app"'
    - expression: '!(".." in variables.spec.?prefix.orValue("").split("/"))'
      message: 'spec.prefix: must not have a ".." segment; remove it'
    - expression: '!(variables.spec.?prefix.orValue("") in ["/router-healthz","/readyz","/_version","/auth/login"] || variables.spec.?prefix.orValue("").startsWith("/fission-function/"))'
      message: "spec.prefix: belongs to the router itself; choose another path"
    - expression: variables.spec.?functionref.orValue(null) == null || variables.spec.?functionref.?type.orValue("") == "function-weights" || (size(variables.spec.?functionref.?name.orValue("")) <= 63 && variables.spec.?functionref.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionref.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?alias.orValue(null) in variables.unset) || (variables.spec.?functionref.?version.orValue(null) in variables.unset)
      message: "spec.functionref: has both alias and version; keep one"
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?alias.orValue(null) in variables.unset) || (size(variables.spec.?functionref.?alias.orValue("")) <= 63 && variables.spec.?functionref.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionref.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?alias.orValue(null) in variables.unset) || variables.spec.?functionref.?type.orValue("") == "name"
      message: 'spec.functionref.alias: needs type "name"; remove it or change the type'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?version.orValue(null) in variables.unset) || (size(variables.spec.?functionref.?version.orValue("")) <= 63 && variables.spec.?functionref.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.functionref.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?functionref.orValue(null) == null || (variables.spec.?functionref.?version.orValue(null) in variables.unset) || variables.spec.?functionref.?type.orValue("") == "name"
      message: 'spec.functionref.version: needs type "name"; remove it or change the type'
    - expression: (variables.spec.?corsConfig.?allowCredentials.orValue(null) in variables.unset) || !("*" in variables.spec.?corsConfig.?allowOrigins.orValue([]))
      message: 'spec.corsConfig.allowOrigins: cannot hold "*" when allowCredentials is true; list the origins'
    - expression: (variables.spec.?ingressconfig.?path.orValue(null) in variables.unset) || variables.spec.?ingressconfig.?path.orValue("").startsWith("/")
      message: 'spec.ingressconfig.path: must start with "/"'
    - expression: 'variables.spec.?ingressconfig.?host.orValue("") in ["", "*"] || (size(variables.spec.?ingressconfig.?host.orValue("").substring(variables.spec.?ingressconfig.?host.orValue("").startsWith("*.") ? 2 : 0)) <= 253 && variables.spec.?ingressconfig.?host.orValue("").substring(variables.spec.?ingressconfig.?host.orValue("").startsWith("*.") ? 2 : 0).split(".").all(part, part.matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")))'
      message: 'spec.ingressconfig.host: must be "*" or a lower-case host name, such as "api.example.com"'
    - expression: (variables.spec.?routeConfig.?path.orValue(null) in variables.unset) || variables.spec.?routeConfig.?path.orValue("").startsWith("/")
      message: 'spec.routeConfig.path: must start with "/"'
    - expression: '!(variables.spec.?routeConfig.?provider.orValue("") == "gateway") || !(variables.spec.?routeConfig.?gateway.?parentRefs.orValue(null) in variables.unset)'
      message: "spec.routeConfig.gateway.parentRefs: must name at least one Gateway"
    - expression: '!(variables.spec.?routeConfig.?provider.orValue("") == "gateway") || (variables.spec.?routeConfig.?tls.orValue(null) in variables.unset)'
      message: "spec.routeConfig.tls: is for ingress only; put the certificate on the Gateway's listener"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-httptriggers
spec:
  policyName: isomer-httptriggers
  validationActions:
    - Deny
