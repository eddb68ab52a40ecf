# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-environments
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
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: oldObject == null || object.spec.version == oldObject.spec.version
      message: "spec.version: is immutable; delete the object and create it again"
    - expression: ((variables.spec.?runtime.?container.?securityContext.?privileged.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?securityContext.?privileged.orValue(null)) != map)
      message: "spec.runtime.container.securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?container.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map)
      message: "spec.runtime.container.securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?container.?securityContext.?capabilities.?add.orValue(null) == null || variables.spec.?runtime.?container.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE")
      message: "spec.runtime.container.securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?runtime.?container.?securityContext.?procMount.orValue(null) != "Unmasked"
      message: "spec.runtime.container.securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?container.?securityContext.?runAsUser.orValue(null) != 0
      message: "spec.runtime.container.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?runtime.?container.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.runtime.container.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?runtime.?container.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.runtime.container.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: ((variables.spec.?runtime.?container.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?securityContext.?seLinuxOptions.?user.orValue(null)) != map)
      message: "spec.runtime.container.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?container.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?securityContext.?seLinuxOptions.?role.orValue(null)) != map)
      message: "spec.runtime.container.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?container.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?securityContext.?seLinuxOptions.?type.orValue(null)) != map)
      message: "spec.runtime.container.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?container.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map)
      message: "spec.runtime.container.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?container.?ports.orValue(null) == null || variables.spec.?runtime.?container.?ports.orValue(null).all(x0, ((x0.?hostPort.orValue(null) in variables.unset) && type(x0.?hostPort.orValue(null)) != map))
      message: "spec.runtime.container.ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?container.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?livenessProbe.?httpGet.?host.orValue(null)) != map)
      message: "spec.runtime.container.livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?livenessProbe.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.runtime.container.livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?readinessProbe.?httpGet.?host.orValue(null)) != map)
      message: "spec.runtime.container.readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?readinessProbe.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.runtime.container.readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?startupProbe.?httpGet.?host.orValue(null)) != map)
      message: "spec.runtime.container.startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?startupProbe.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.runtime.container.startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map)
      message: "spec.runtime.container.lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.runtime.container.lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map)
      message: "spec.runtime.container.lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?runtime.?container.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?runtime.?container.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.runtime.container.lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?container.?env.orValue(null) == null || variables.spec.?runtime.?container.?env.orValue(null).all(x0, x0.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x0.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.runtime.container.env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?container.?envFrom.orValue(null) == null || variables.spec.?runtime.?container.?envFrom.orValue(null).all(x0, x0.?secretRef.?name.orValue(null) == null || !x0.?secretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.runtime.container.envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: ((variables.spec.?runtime.?podspec.?hostNetwork.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?hostNetwork.orValue(null)) != map)
      message: "spec.runtime.podspec.hostNetwork: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?hostPID.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?hostPID.orValue(null)) != map)
      message: "spec.runtime.podspec.hostPID: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?hostIPC.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?hostIPC.orValue(null)) != map)
      message: "spec.runtime.podspec.hostIPC: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?serviceAccountName.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?serviceAccountName.orValue(null)) != map)
      message: "spec.runtime.podspec.serviceAccountName: is chosen by the platform; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?serviceAccount.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?serviceAccount.orValue(null)) != map)
      message: "spec.runtime.podspec.serviceAccount: is chosen by the platform; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?priorityClassName.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?priorityClassName.orValue(null)) != map)
      message: "spec.runtime.podspec.priorityClassName: is chosen by the platform; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?priority.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?priority.orValue(null)) != map)
      message: "spec.runtime.podspec.priority: is chosen by the platform; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?nodeName.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?nodeName.orValue(null)) != map)
      message: "spec.runtime.podspec.nodeName: is not allowed, because it bypasses the scheduler; use nodeSelector"
    - expression: ((variables.spec.?runtime.?podspec.?ephemeralContainers.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?ephemeralContainers.orValue(null)) != map)
      message: "spec.runtime.podspec.ephemeralContainers: can be added only to a running pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?securityContext.?runAsUser.orValue(null) != 0
      message: "spec.runtime.podspec.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?runtime.?podspec.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.runtime.podspec.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?runtime.?podspec.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.runtime.podspec.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: ((variables.spec.?runtime.?podspec.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?securityContext.?seLinuxOptions.?user.orValue(null)) != map)
      message: "spec.runtime.podspec.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?securityContext.?seLinuxOptions.?role.orValue(null)) != map)
      message: "spec.runtime.podspec.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?securityContext.?seLinuxOptions.?type.orValue(null)) != map)
      message: "spec.runtime.podspec.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?runtime.?podspec.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map)
      message: "spec.runtime.podspec.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || variables.spec.?runtime.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x0, ((x0.?namespaces.orValue(null) in variables.unset) && type(x0.?namespaces.orValue(null)) != map))
      message: "spec.runtime.podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaces: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.spec.?runtime.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || variables.spec.?runtime.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x0, ((x0.?namespaceSelector.orValue(null) in variables.unset) && type(x0.?namespaceSelector.orValue(null)) != map))
      message: "spec.runtime.podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaceSelector: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, x0.?secret.?secretName.orValue(null) == null || !x0.?secret.?secretName.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.runtime.podspec.volumes[*].secret.secretName: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, x0.?csi.?nodePublishSecretRef.?name.orValue(null) == null || !x0.?csi.?nodePublishSecretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.runtime.podspec.volumes[*].csi.nodePublishSecretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, x1.?secret.?name.orValue(null) == null || !x1.?secret.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.runtime.podspec.volumes[*].projected.sources[*].secret.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, ((x1.?serviceAccountToken.orValue(null) in variables.unset) && type(x1.?serviceAccountToken.orValue(null)) != map)))
      message: "spec.runtime.podspec.volumes[*].projected.sources[*].serviceAccountToken: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, ((x1.?podCertificate.orValue(null) in variables.unset) && type(x1.?podCertificate.orValue(null)) != map)))
      message: "spec.runtime.podspec.volumes[*].projected.sources[*].podCertificate: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, !(x0.?hostPath.orValue(null) != null))
      message: "spec.runtime.podspec.volumes[*].hostPath: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?volumes.orValue(null) == null || variables.spec.?runtime.?podspec.?volumes.orValue(null).all(x0, x0.all(kind, kind in ["name","configMap","csi","downwardAPI","emptyDir","ephemeral","image","persistentVolumeClaim","projected","secret"] || x0[kind] == null))
      message: "spec.runtime.podspec.volumes[*]: is of a kind that is not allowed; use one of configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "spec.runtime.podspec.containers[*].securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "spec.runtime.podspec.containers[*].securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "spec.runtime.podspec.containers[*].securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.runtime.podspec.containers[*].securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.runtime.podspec.containers[*].securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "spec.runtime.podspec.containers[*].ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.containers[*].lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.runtime.podspec.containers[*].env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.runtime.podspec.containers[*].envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "spec.runtime.podspec.initContainers[*].securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "spec.runtime.podspec.initContainers[*].securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "spec.runtime.podspec.initContainers[*].securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.runtime.podspec.initContainers[*].securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.runtime.podspec.initContainers[*].securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "spec.runtime.podspec.initContainers[*].ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.runtime.podspec.initContainers[*].lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.runtime.podspec.initContainers[*].env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.runtime.podspec.initContainers[*].envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?runtime.?container.?name.orValue(null) != "fetcher"
      message: "spec.runtime.container.name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?name.orValue(null) != "fetcher")
      message: "spec.runtime.podspec.containers[*].name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.spec.?runtime.?podspec.?initContainers.orValue(null) == null || variables.spec.?runtime.?podspec.?initContainers.orValue(null).all(x0, x0.?name.orValue(null) != "fetcher")
      message: "spec.runtime.podspec.initContainers[*].name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: ((variables.spec.?runtime.?podspec.?shareProcessNamespace.orValue(null) in variables.unset) && type(variables.spec.?runtime.?podspec.?shareProcessNamespace.orValue(null)) != map)
      message: "spec.runtime.podspec.shareProcessNamespace: is not allowed, because it would show the fetcher's keys to the pod; remove it"
    - expression: ((variables.spec.?builder.?container.?securityContext.?privileged.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?securityContext.?privileged.orValue(null)) != map)
      message: "spec.builder.container.securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?container.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map)
      message: "spec.builder.container.securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?container.?securityContext.?capabilities.?add.orValue(null) == null || variables.spec.?builder.?container.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE")
      message: "spec.builder.container.securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?builder.?container.?securityContext.?procMount.orValue(null) != "Unmasked"
      message: "spec.builder.container.securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?container.?securityContext.?runAsUser.orValue(null) != 0
      message: "spec.builder.container.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?builder.?container.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.builder.container.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?builder.?container.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.builder.container.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: ((variables.spec.?builder.?container.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?securityContext.?seLinuxOptions.?user.orValue(null)) != map)
      message: "spec.builder.container.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?container.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?securityContext.?seLinuxOptions.?role.orValue(null)) != map)
      message: "spec.builder.container.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?container.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?securityContext.?seLinuxOptions.?type.orValue(null)) != map)
      message: "spec.builder.container.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?container.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map)
      message: "spec.builder.container.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?container.?ports.orValue(null) == null || variables.spec.?builder.?container.?ports.orValue(null).all(x0, ((x0.?hostPort.orValue(null) in variables.unset) && type(x0.?hostPort.orValue(null)) != map))
      message: "spec.builder.container.ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?container.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?livenessProbe.?httpGet.?host.orValue(null)) != map)
      message: "spec.builder.container.livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?livenessProbe.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.builder.container.livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?readinessProbe.?httpGet.?host.orValue(null)) != map)
      message: "spec.builder.container.readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?readinessProbe.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.builder.container.readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?startupProbe.?httpGet.?host.orValue(null)) != map)
      message: "spec.builder.container.startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?startupProbe.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.builder.container.startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map)
      message: "spec.builder.container.lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.builder.container.lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map)
      message: "spec.builder.container.lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: ((variables.spec.?builder.?container.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(variables.spec.?builder.?container.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map)
      message: "spec.builder.container.lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?container.?env.orValue(null) == null || variables.spec.?builder.?container.?env.orValue(null).all(x0, x0.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x0.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.builder.container.env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?container.?envFrom.orValue(null) == null || variables.spec.?builder.?container.?envFrom.orValue(null).all(x0, x0.?secretRef.?name.orValue(null) == null || !x0.?secretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.builder.container.envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: ((variables.spec.?builder.?podspec.?hostNetwork.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?hostNetwork.orValue(null)) != map)
      message: "spec.builder.podspec.hostNetwork: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?podspec.?hostPID.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?hostPID.orValue(null)) != map)
      message: "spec.builder.podspec.hostPID: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?podspec.?hostIPC.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?hostIPC.orValue(null)) != map)
      message: "spec.builder.podspec.hostIPC: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?podspec.?serviceAccountName.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?serviceAccountName.orValue(null)) != map)
      message: "spec.builder.podspec.serviceAccountName: is chosen by the platform; remove it"
    - expression: ((variables.spec.?builder.?podspec.?serviceAccount.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?serviceAccount.orValue(null)) != map)
      message: "spec.builder.podspec.serviceAccount: is chosen by the platform; remove it"
    - expression: ((variables.spec.?builder.?podspec.?priorityClassName.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?priorityClassName.orValue(null)) != map)
      message: "spec.builder.podspec.priorityClassName: is chosen by the platform; remove it"
    - expression: ((variables.spec.?builder.?podspec.?priority.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?priority.orValue(null)) != map)
      message: "spec.builder.podspec.priority: is chosen by the platform; remove it"
    - expression: ((variables.spec.?builder.?podspec.?nodeName.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?nodeName.orValue(null)) != map)
      message: "spec.builder.podspec.nodeName: is not allowed, because it bypasses the scheduler; use nodeSelector"
    - expression: ((variables.spec.?builder.?podspec.?ephemeralContainers.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?ephemeralContainers.orValue(null)) != map)
      message: "spec.builder.podspec.ephemeralContainers: can be added only to a running pod; remove it"
    - expression: variables.spec.?builder.?podspec.?securityContext.?runAsUser.orValue(null) != 0
      message: "spec.builder.podspec.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?builder.?podspec.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.builder.podspec.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?builder.?podspec.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.builder.podspec.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: ((variables.spec.?builder.?podspec.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?securityContext.?seLinuxOptions.?user.orValue(null)) != map)
      message: "spec.builder.podspec.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?podspec.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?securityContext.?seLinuxOptions.?role.orValue(null)) != map)
      message: "spec.builder.podspec.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?podspec.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?securityContext.?seLinuxOptions.?type.orValue(null)) != map)
      message: "spec.builder.podspec.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?builder.?podspec.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map)
      message: "spec.builder.podspec.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || variables.spec.?builder.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x0, ((x0.?namespaces.orValue(null) in variables.unset) && type(x0.?namespaces.orValue(null)) != map))
      message: "spec.builder.podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaces: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.spec.?builder.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || variables.spec.?builder.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x0, ((x0.?namespaceSelector.orValue(null) in variables.unset) && type(x0.?namespaceSelector.orValue(null)) != map))
      message: "spec.builder.podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaceSelector: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, x0.?secret.?secretName.orValue(null) == null || !x0.?secret.?secretName.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.builder.podspec.volumes[*].secret.secretName: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, x0.?csi.?nodePublishSecretRef.?name.orValue(null) == null || !x0.?csi.?nodePublishSecretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.builder.podspec.volumes[*].csi.nodePublishSecretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, x1.?secret.?name.orValue(null) == null || !x1.?secret.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.builder.podspec.volumes[*].projected.sources[*].secret.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, ((x1.?serviceAccountToken.orValue(null) in variables.unset) && type(x1.?serviceAccountToken.orValue(null)) != map)))
      message: "spec.builder.podspec.volumes[*].projected.sources[*].serviceAccountToken: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, ((x1.?podCertificate.orValue(null) in variables.unset) && type(x1.?podCertificate.orValue(null)) != map)))
      message: "spec.builder.podspec.volumes[*].projected.sources[*].podCertificate: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, !(x0.?hostPath.orValue(null) != null))
      message: "spec.builder.podspec.volumes[*].hostPath: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?volumes.orValue(null) == null || variables.spec.?builder.?podspec.?volumes.orValue(null).all(x0, x0.all(kind, kind in ["name","configMap","csi","downwardAPI","emptyDir","ephemeral","image","persistentVolumeClaim","projected","secret"] || x0[kind] == null))
      message: "spec.builder.podspec.volumes[*]: is of a kind that is not allowed; use one of configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "spec.builder.podspec.containers[*].securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "spec.builder.podspec.containers[*].securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "spec.builder.podspec.containers[*].securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.builder.podspec.containers[*].securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.builder.podspec.containers[*].securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "spec.builder.podspec.containers[*].ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.containers[*].lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.builder.podspec.containers[*].env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.builder.podspec.containers[*].envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "spec.builder.podspec.initContainers[*].securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "spec.builder.podspec.initContainers[*].securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "spec.builder.podspec.initContainers[*].securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.builder.podspec.initContainers[*].securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.builder.podspec.initContainers[*].securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "spec.builder.podspec.initContainers[*].ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.builder.podspec.initContainers[*].lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.builder.podspec.initContainers[*].env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.builder.podspec.initContainers[*].envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?builder.?container.?name.orValue(null) != "fetcher"
      message: "spec.builder.container.name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.spec.?builder.?podspec.?containers.orValue(null) == null || variables.spec.?builder.?podspec.?containers.orValue(null).all(x0, x0.?name.orValue(null) != "fetcher")
      message: "spec.builder.podspec.containers[*].name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: variables.spec.?builder.?podspec.?initContainers.orValue(null) == null || variables.spec.?builder.?podspec.?initContainers.orValue(null).all(x0, x0.?name.orValue(null) != "fetcher")
      message: "spec.builder.podspec.initContainers[*].name: must not be \"fetcher\", which is the platform's own container; choose another name"
    - expression: ((variables.spec.?builder.?podspec.?shareProcessNamespace.orValue(null) in variables.unset) && type(variables.spec.?builder.?podspec.?shareProcessNamespace.orValue(null)) != map)
      message: "spec.builder.podspec.shareProcessNamespace: is not allowed, because it would show the fetcher's keys to the pod; remove it"
    - expression: variables.spec.?runtime.?podspec.?containers.orValue(null) == null || variables.spec.?runtime.?podspec.?containers.orValue(null).all(x0, x0.?image.orValue(null) != variables.spec.?runtime.?image.orValue(null) || !(x0.?command.orValue(null) in variables.unset) || x0.?name.orValue("") == object.metadata.name)
      message: "spec.runtime.podspec.containers[*].name: must be the Environment's name, because it runs the runtime image; rename it, or give it a command"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-environments
spec:
  policyName: isomer-environments
  validationActions:
    - Deny
