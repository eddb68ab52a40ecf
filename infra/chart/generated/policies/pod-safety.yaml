# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-pod-safety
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
          - environments
          - functions
          - functionversions
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
    - name: parts
      expression: "[variables.spec.?runtime.orValue({}), variables.spec.?builder.orValue({})]"
    - name: holders
      expression: 'request.kind.kind == "Environment" ? variables.parts : [variables.spec.?snapshot.orValue(variables.spec), dyn({})]'
    - name: pods
      expression: variables.holders.map(holder, holder.?podspec.orValue({}))
    - name: containers
      expression: variables.holders.map(holder, holder.?container.orValue({})) + variables.pods[0].?containers.orValue([]) + variables.pods[1].?containers.orValue([]) + variables.pods[0].?initContainers.orValue([]) + variables.pods[1].?initContainers.orValue([])
  validations:
    - expression: variables.pods.all(x0, ((x0.?hostNetwork.orValue(null) in variables.unset) && type(x0.?hostNetwork.orValue(null)) != map))
      message: "podspec.hostNetwork: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, ((x0.?hostPID.orValue(null) in variables.unset) && type(x0.?hostPID.orValue(null)) != map))
      message: "podspec.hostPID: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, ((x0.?hostIPC.orValue(null) in variables.unset) && type(x0.?hostIPC.orValue(null)) != map))
      message: "podspec.hostIPC: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, ((x0.?serviceAccountName.orValue(null) in variables.unset) && type(x0.?serviceAccountName.orValue(null)) != map))
      message: "podspec.serviceAccountName: is chosen by the platform; remove it"
    - expression: variables.pods.all(x0, ((x0.?serviceAccount.orValue(null) in variables.unset) && type(x0.?serviceAccount.orValue(null)) != map))
      message: "podspec.serviceAccount: is chosen by the platform; remove it"
    - expression: variables.pods.all(x0, ((x0.?priorityClassName.orValue(null) in variables.unset) && type(x0.?priorityClassName.orValue(null)) != map))
      message: "podspec.priorityClassName: is chosen by the platform; remove it"
    - expression: variables.pods.all(x0, ((x0.?priority.orValue(null) in variables.unset) && type(x0.?priority.orValue(null)) != map))
      message: "podspec.priority: is chosen by the platform; remove it"
    - expression: variables.pods.all(x0, ((x0.?nodeName.orValue(null) in variables.unset) && type(x0.?nodeName.orValue(null)) != map))
      message: "podspec.nodeName: is not allowed, because it bypasses the scheduler; use nodeSelector"
    - expression: variables.pods.all(x0, ((x0.?ephemeralContainers.orValue(null) in variables.unset) && type(x0.?ephemeralContainers.orValue(null)) != map))
      message: "podspec.ephemeralContainers: can be added only to a running pod; remove it"
    - expression: variables.pods.all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "podspec.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.pods.all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'podspec.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.pods.all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'podspec.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.pods.all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "podspec.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "podspec.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "podspec.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "podspec.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, x0.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || x0.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x1, ((x1.?namespaces.orValue(null) in variables.unset) && type(x1.?namespaces.orValue(null)) != map)))
      message: "podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaces: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.pods.all(x0, x0.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || x0.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x1, ((x1.?namespaceSelector.orValue(null) in variables.unset) && type(x1.?namespaceSelector.orValue(null)) != map)))
      message: "podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaceSelector: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, x1.?secret.?secretName.orValue(null) == null || !x1.?secret.?secretName.orValue(null).startsWith("fission-internal-auth")))
      message: "podspec.volumes[*].secret.secretName: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, x1.?csi.?nodePublishSecretRef.?name.orValue(null) == null || !x1.?csi.?nodePublishSecretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "podspec.volumes[*].csi.nodePublishSecretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, x1.?projected.?sources.orValue(null) == null || x1.?projected.?sources.orValue(null).all(x2, x2.?secret.?name.orValue(null) == null || !x2.?secret.?name.orValue(null).startsWith("fission-internal-auth"))))
      message: "podspec.volumes[*].projected.sources[*].secret.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, x1.?projected.?sources.orValue(null) == null || x1.?projected.?sources.orValue(null).all(x2, ((x2.?serviceAccountToken.orValue(null) in variables.unset) && type(x2.?serviceAccountToken.orValue(null)) != map))))
      message: "podspec.volumes[*].projected.sources[*].serviceAccountToken: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, x1.?projected.?sources.orValue(null) == null || x1.?projected.?sources.orValue(null).all(x2, ((x2.?podCertificate.orValue(null) in variables.unset) && type(x2.?podCertificate.orValue(null)) != map))))
      message: "podspec.volumes[*].projected.sources[*].podCertificate: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, !(x1.?hostPath.orValue(null) != null)))
      message: "podspec.volumes[*].hostPath: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.pods.all(x0, x0.?volumes.orValue(null) == null || x0.?volumes.orValue(null).all(x1, x1.all(kind, kind in ["name","configMap","csi","downwardAPI","emptyDir","ephemeral","image","persistentVolumeClaim","projected","secret"] || x1[kind] == null)))
      message: "podspec.volumes[*]: is of a kind that is not allowed; use one of configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret"
    - expression: variables.containers.all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "container.securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "container.securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "container.securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.containers.all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "container.securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "container.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.containers.all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'container.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.containers.all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'container.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.containers.all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "container.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "container.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "container.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "container.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "container.ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.containers.all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "container.livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "container.livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "container.readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "container.readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "container.startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "container.startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "container.lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "container.lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "container.lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "container.lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.containers.all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "container.env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.containers.all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "container.envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.parts.all(x0, x0.?container.?name.orValue(null) != "fetcher")
      message: "container.name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.parts.all(x0, x0.?podspec.?containers.orValue(null) == null || x0.?podspec.?containers.orValue(null).all(x1, x1.?name.orValue(null) != "fetcher"))
      message: "podspec.containers[*].name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.parts.all(x0, x0.?podspec.?initContainers.orValue(null) == null || x0.?podspec.?initContainers.orValue(null).all(x1, x1.?name.orValue(null) != "fetcher"))
      message: "podspec.initContainers[*].name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.parts.all(x0, ((x0.?podspec.?shareProcessNamespace.orValue(null) in variables.unset) && type(x0.?podspec.?shareProcessNamespace.orValue(null)) != map))
      message: "podspec.shareProcessNamespace: is not allowed, because it would show the fetcher's keys to the pod; remove it"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-pod-safety
spec:
  policyName: isomer-pod-safety
  validationActions:
    - Deny
