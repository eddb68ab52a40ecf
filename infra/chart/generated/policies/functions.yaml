# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-functions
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
          - functions
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
  validations:
    - expression: variables.spec.?environment.?namespace.orValue("") in ["", request.namespace]
      message: "spec.environment.namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.spec.?package.?packageref.?namespace.orValue("") in ["", request.namespace]
      message: "spec.package.packageref.namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.spec.?secrets.orValue(null) == null || variables.spec.?secrets.orValue(null).all(x0, !(x0.?namespace.orValue(null) in variables.unset))
      message: "spec.secrets[*].namespace: must not be empty; set it to the function's namespace"
    - expression: variables.spec.?secrets.orValue(null) == null || variables.spec.?secrets.orValue(null).all(x0, x0.?namespace.orValue("") in ["", request.namespace])
      message: "spec.secrets[*].namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.spec.?secrets.orValue(null) == null || variables.spec.?secrets.orValue(null).all(x0, !x0.?mountPath.orValue("").matches("^\\/|(^|\\/)\\.\\.(\\/|$)|^(\\.(\\/+|$))+$|[\\\\\\0]"))
      message: 'spec.secrets[*].mountPath: must be a relative path without "..", with "/" between parts, such as "db"'
    - expression: 'variables.spec.?secrets.orValue(null) == null || size(variables.spec.?secrets.orValue(null)) > 200 || [variables.spec.?secrets.orValue(null).map(item, string(string(!(item.?mountPath.orValue(null) in variables.unset) ? item.?mountPath.orValue("") : item.namespace + "/" + item.name).split("/").filter(part, !(part in ["", "."])).join("/")))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))'
      message: "spec.secrets[*].mountPath: is also the folder of another; give each its own"
    - expression: variables.spec.?configmaps.orValue(null) == null || variables.spec.?configmaps.orValue(null).all(x0, !(x0.?namespace.orValue(null) in variables.unset))
      message: "spec.configmaps[*].namespace: must not be empty; set it to the function's namespace"
    - expression: variables.spec.?configmaps.orValue(null) == null || variables.spec.?configmaps.orValue(null).all(x0, x0.?namespace.orValue("") in ["", request.namespace])
      message: "spec.configmaps[*].namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.spec.?configmaps.orValue(null) == null || variables.spec.?configmaps.orValue(null).all(x0, !x0.?mountPath.orValue("").matches("^\\/|(^|\\/)\\.\\.(\\/|$)|^(\\.(\\/+|$))+$|[\\\\\\0]"))
      message: 'spec.configmaps[*].mountPath: must be a relative path without "..", with "/" between parts, such as "db"'
    - expression: 'variables.spec.?configmaps.orValue(null) == null || size(variables.spec.?configmaps.orValue(null)) > 200 || [variables.spec.?configmaps.orValue(null).map(item, string(string(!(item.?mountPath.orValue(null) in variables.unset) ? item.?mountPath.orValue("") : item.namespace + "/" + item.name).split("/").filter(part, !(part in ["", "."])).join("/")))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))'
      message: "spec.configmaps[*].mountPath: is also the folder of another; give each its own"
    - expression: variables.spec.?env.orValue(null) == null || variables.spec.?env.orValue(null).all(x0, x0.?name.orValue("").matches("^[ -<>-~]+$"))
      message: 'spec.env[*].name: must be printable ASCII without "=", such as DATABASE_URL'
    - expression: variables.spec.?env.orValue(null) == null || variables.spec.?env.orValue(null).all(x0, !(x0.?name.orValue("") in ["RESOURCE_VERSION_COUNT","LD_PRELOAD","NODE_OPTIONS","PYTHONPATH","HTTP_PROXY","http_proxy","HTTPS_PROXY","https_proxy","NO_PROXY","no_proxy"] || ["FISSION_","ISOMER_"].exists(prefix, x0.?name.orValue("").startsWith(prefix))))
      message: "spec.env[*].name: is reserved for the platform; choose a name other than FISSION_*, ISOMER_*, RESOURCE_VERSION_COUNT, LD_PRELOAD, NODE_OPTIONS, PYTHONPATH, HTTP_PROXY, http_proxy, HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy"
    - expression: variables.spec.?env.orValue(null) == null || variables.spec.?env.orValue(null).all(x0, x0.?valueFrom.orValue(null) == null || (x0.?value.orValue(null) in variables.unset))
      message: "spec.env[*]: has both value and valueFrom; keep one"
    - expression: variables.spec.?env.orValue(null) == null || variables.spec.?env.orValue(null).all(x0, x0.?valueFrom.orValue(null) == null || x0.?valueFrom.orValue(null).filter(key, x0.?valueFrom.orValue(null)[key] != null) in [["secretKeyRef"], ["configMapKeyRef"]])
      message: "spec.env[*].valueFrom: must have exactly one of secretKeyRef and configMapKeyRef"
    - expression: variables.spec.?env.orValue(null) == null || variables.spec.?env.orValue(null).all(x0, x0.?valueFrom.orValue(null) == null || (!(x0.?valueFrom.?secretKeyRef.?name.orValue(null) in variables.unset) && !(x0.?valueFrom.?secretKeyRef.?key.orValue(null) in variables.unset)) || (!(x0.?valueFrom.?configMapKeyRef.?name.orValue(null) in variables.unset) && !(x0.?valueFrom.?configMapKeyRef.?key.orValue(null) in variables.unset)))
      message: "spec.env[*].valueFrom: must give the name of the object and one of its keys"
    - expression: variables.spec.?env.orValue(null) == null || size(variables.spec.?env.orValue(null)) > 200 || [variables.spec.?env.orValue(null).map(item, string(item.name))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))
      message: "spec.env[*].name: repeats another; set each once"
    - expression: variables.spec.?envFrom.orValue(null) == null || variables.spec.?envFrom.orValue(null).all(x0, ((x0.?secretRef.orValue(null) != null) != (x0.?configMapRef.orValue(null) != null) && (!(x0.?secretRef.?name.orValue(null) in variables.unset) || !(x0.?configMapRef.?name.orValue(null) in variables.unset))))
      message: "spec.envFrom[*]: must have exactly one of secretRef and configMapRef, with a name"
    - expression: variables.spec.?envFrom.orValue(null) == null || variables.spec.?envFrom.orValue(null).all(x0, (x0.?prefix.orValue(null) in variables.unset) || x0.?prefix.orValue("").matches("^[ -<>-~]+$"))
      message: 'spec.envFrom[*].prefix: must be printable ASCII without "=", such as DATABASE_URL'
    - expression: variables.spec.?envFrom.orValue(null) == null || variables.spec.?envFrom.orValue(null).all(x0, (x0.?prefix.orValue(null) in variables.unset) || !["FISSION_","ISOMER_"].exists(prefix, x0.?prefix.orValue("").startsWith(prefix)))
      message: "spec.envFrom[*].prefix: is reserved for the platform; choose another prefix"
    - expression: variables.spec.?InvokeStrategy.?StrategyType.orValue("") in ["","execution"]
      message: 'spec.InvokeStrategy.StrategyType: must be one of "", "execution"'
    - expression: (variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue(null) in variables.unset) || variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["poolmgr","newdeploy","container"]
      message: 'spec.InvokeStrategy.ExecutionStrategy.ExecutorType: must be one of "poolmgr", "newdeploy", "container"'
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || variables.spec.?InvokeStrategy.?ExecutionStrategy.?MinScale.orValue(0) >= 0'
      message: "spec.InvokeStrategy.ExecutionStrategy.MinScale: must be at least 0"
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || variables.spec.?InvokeStrategy.?ExecutionStrategy.?MaxScale.orValue(0) >= 1'
      message: "spec.InvokeStrategy.ExecutionStrategy.MaxScale: must be at least 1 for a newdeploy or container function"
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || variables.spec.?InvokeStrategy.?ExecutionStrategy.?MaxScale.orValue(0) >= variables.spec.?InvokeStrategy.?ExecutionStrategy.?MinScale.orValue(0)'
      message: "spec.InvokeStrategy.ExecutionStrategy.MaxScale: must be at least MinScale"
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || (variables.spec.?InvokeStrategy.?ExecutionStrategy.?TargetCPUPercent.orValue(0) >= 0 && variables.spec.?InvokeStrategy.?ExecutionStrategy.?TargetCPUPercent.orValue(0) <= 100)'
      message: "spec.InvokeStrategy.ExecutionStrategy.TargetCPUPercent: must be from 0 to 100"
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || !(variables.spec.?provisionedConcurrency.orValue(null) != null)'
      message: "spec.provisionedConcurrency: is for poolmgr functions only; use MinScale instead"
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container") || (variables.spec.?podspec.orValue(null) != null)'
      message: "spec.podspec: is required for a container function; give its image and port"
    - expression: '!(variables.spec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container") || (variables.spec.?envFrom.orValue(null) in variables.unset) || ((variables.spec.?secrets.orValue(null) in variables.unset) && (variables.spec.?configmaps.orValue(null) in variables.unset))'
      message: "spec.envFrom: cannot go with secrets or configmaps in a container function; move those into it"
    - expression: variables.spec.?secrets.orValue(null) == null || variables.spec.?secrets.orValue(null).all(x0, x0.?name.orValue(null) == null || !x0.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.secrets[*].name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?env.orValue(null) == null || variables.spec.?env.orValue(null).all(x0, x0.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x0.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?envFrom.orValue(null) == null || variables.spec.?envFrom.orValue(null).all(x0, x0.?secretRef.?name.orValue(null) == null || !x0.?secretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: ((variables.spec.?podspec.?hostNetwork.orValue(null) in variables.unset) && type(variables.spec.?podspec.?hostNetwork.orValue(null)) != map)
      message: "spec.podspec.hostNetwork: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?podspec.?hostPID.orValue(null) in variables.unset) && type(variables.spec.?podspec.?hostPID.orValue(null)) != map)
      message: "spec.podspec.hostPID: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?podspec.?hostIPC.orValue(null) in variables.unset) && type(variables.spec.?podspec.?hostIPC.orValue(null)) != map)
      message: "spec.podspec.hostIPC: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?podspec.?serviceAccountName.orValue(null) in variables.unset) && type(variables.spec.?podspec.?serviceAccountName.orValue(null)) != map)
      message: "spec.podspec.serviceAccountName: is chosen by the platform; remove it"
    - expression: ((variables.spec.?podspec.?serviceAccount.orValue(null) in variables.unset) && type(variables.spec.?podspec.?serviceAccount.orValue(null)) != map)
      message: "spec.podspec.serviceAccount: is chosen by the platform; remove it"
    - expression: ((variables.spec.?podspec.?priorityClassName.orValue(null) in variables.unset) && type(variables.spec.?podspec.?priorityClassName.orValue(null)) != map)
      message: "spec.podspec.priorityClassName: is chosen by the platform; remove it"
    - expression: ((variables.spec.?podspec.?priority.orValue(null) in variables.unset) && type(variables.spec.?podspec.?priority.orValue(null)) != map)
      message: "spec.podspec.priority: is chosen by the platform; remove it"
    - expression: ((variables.spec.?podspec.?nodeName.orValue(null) in variables.unset) && type(variables.spec.?podspec.?nodeName.orValue(null)) != map)
      message: "spec.podspec.nodeName: is not allowed, because it bypasses the scheduler; use nodeSelector"
    - expression: ((variables.spec.?podspec.?ephemeralContainers.orValue(null) in variables.unset) && type(variables.spec.?podspec.?ephemeralContainers.orValue(null)) != map)
      message: "spec.podspec.ephemeralContainers: can be added only to a running pod; remove it"
    - expression: variables.spec.?podspec.?securityContext.?runAsUser.orValue(null) != 0
      message: "spec.podspec.securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?podspec.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.podspec.securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?podspec.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined"
      message: 'spec.podspec.securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: ((variables.spec.?podspec.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(variables.spec.?podspec.?securityContext.?seLinuxOptions.?user.orValue(null)) != map)
      message: "spec.podspec.securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?podspec.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(variables.spec.?podspec.?securityContext.?seLinuxOptions.?role.orValue(null)) != map)
      message: "spec.podspec.securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?podspec.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(variables.spec.?podspec.?securityContext.?seLinuxOptions.?type.orValue(null)) != map)
      message: "spec.podspec.securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: ((variables.spec.?podspec.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(variables.spec.?podspec.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map)
      message: "spec.podspec.securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || variables.spec.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x0, ((x0.?namespaces.orValue(null) in variables.unset) && type(x0.?namespaces.orValue(null)) != map))
      message: "spec.podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaces: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.spec.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null) == null || variables.spec.?podspec.?affinity.?podAntiAffinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue(null).all(x0, ((x0.?namespaceSelector.orValue(null) in variables.unset) && type(x0.?namespaceSelector.orValue(null)) != map))
      message: "spec.podspec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].namespaceSelector: is not allowed, because it would keep other namespaces' pods off a node; remove it"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, x0.?secret.?secretName.orValue(null) == null || !x0.?secret.?secretName.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.podspec.volumes[*].secret.secretName: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, x0.?csi.?nodePublishSecretRef.?name.orValue(null) == null || !x0.?csi.?nodePublishSecretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.podspec.volumes[*].csi.nodePublishSecretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, x1.?secret.?name.orValue(null) == null || !x1.?secret.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.podspec.volumes[*].projected.sources[*].secret.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, ((x1.?serviceAccountToken.orValue(null) in variables.unset) && type(x1.?serviceAccountToken.orValue(null)) != map)))
      message: "spec.podspec.volumes[*].projected.sources[*].serviceAccountToken: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, x0.?projected.?sources.orValue(null) == null || x0.?projected.?sources.orValue(null).all(x1, ((x1.?podCertificate.orValue(null) in variables.unset) && type(x1.?podCertificate.orValue(null)) != map)))
      message: "spec.podspec.volumes[*].projected.sources[*].podCertificate: is not allowed, because functions get no Kubernetes credentials; remove it"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, !(x0.?hostPath.orValue(null) != null))
      message: "spec.podspec.volumes[*].hostPath: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?volumes.orValue(null) == null || variables.spec.?podspec.?volumes.orValue(null).all(x0, x0.all(kind, kind in ["name","configMap","csi","downwardAPI","emptyDir","ephemeral","image","persistentVolumeClaim","projected","secret"] || x0[kind] == null))
      message: "spec.podspec.volumes[*]: is of a kind that is not allowed; use one of configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "spec.podspec.containers[*].securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "spec.podspec.containers[*].securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "spec.podspec.containers[*].securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "spec.podspec.containers[*].securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "spec.podspec.containers[*].securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.podspec.containers[*].securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.podspec.containers[*].securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "spec.podspec.containers[*].securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "spec.podspec.containers[*].securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "spec.podspec.containers[*].securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "spec.podspec.containers[*].securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "spec.podspec.containers[*].ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.containers[*].lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.podspec.containers[*].env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?podspec.?containers.orValue(null) == null || variables.spec.?podspec.?containers.orValue(null).all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.podspec.containers[*].envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?privileged.orValue(null) in variables.unset) && type(x0.?securityContext.?privileged.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].securityContext.privileged: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?allowPrivilegeEscalation.orValue(null) in variables.unset) && type(x0.?securityContext.?allowPrivilegeEscalation.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].securityContext.allowPrivilegeEscalation: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?capabilities.?add.orValue(null) == null || x0.?securityContext.?capabilities.?add.orValue(null).all(item, item == "NET_BIND_SERVICE"))
      message: "spec.podspec.initContainers[*].securityContext.capabilities.add: may hold only NET_BIND_SERVICE; remove the others"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?procMount.orValue(null) != "Unmasked")
      message: "spec.podspec.initContainers[*].securityContext.procMount: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?runAsUser.orValue(null) != 0)
      message: "spec.podspec.initContainers[*].securityContext.runAsUser: must not be 0, which is root; choose another user, such as 10001"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?seccompProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.podspec.initContainers[*].securityContext.seccompProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?securityContext.?appArmorProfile.?type.orValue(null) != "Unconfined")
      message: 'spec.podspec.initContainers[*].securityContext.appArmorProfile.type: must not be "Unconfined"; use "RuntimeDefault"'
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?user.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?user.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].securityContext.seLinuxOptions.user: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?role.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?role.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].securityContext.seLinuxOptions.role: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?seLinuxOptions.?type.orValue(null) in variables.unset) && type(x0.?securityContext.?seLinuxOptions.?type.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].securityContext.seLinuxOptions.type: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?securityContext.?windowsOptions.?hostProcess.orValue(null) in variables.unset) && type(x0.?securityContext.?windowsOptions.?hostProcess.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].securityContext.windowsOptions.hostProcess: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?ports.orValue(null) == null || x0.?ports.orValue(null).all(x1, ((x1.?hostPort.orValue(null) in variables.unset) && type(x1.?hostPort.orValue(null)) != map)))
      message: "spec.podspec.initContainers[*].ports[*].hostPort: is not allowed, because it would open the node to the pod; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?livenessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].livenessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?livenessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?livenessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].livenessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?readinessProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].readinessProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?readinessProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?readinessProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].readinessProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?startupProbe.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].startupProbe.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?startupProbe.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?startupProbe.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].startupProbe.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].lifecycle.postStart.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?postStart.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].lifecycle.postStart.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?httpGet.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?httpGet.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].lifecycle.preStop.httpGet.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, ((x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null) in variables.unset) && type(x0.?lifecycle.?preStop.?tcpSocket.?host.orValue(null)) != map))
      message: "spec.podspec.initContainers[*].lifecycle.preStop.tcpSocket.host: is not allowed, because the node would send the request there; remove it"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?env.orValue(null) == null || x0.?env.orValue(null).all(x1, x1.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x1.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.podspec.initContainers[*].env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.spec.?podspec.?initContainers.orValue(null) == null || variables.spec.?podspec.?initContainers.orValue(null).all(x0, x0.?envFrom.orValue(null) == null || x0.?envFrom.orValue(null).all(x1, x1.?secretRef.?name.orValue(null) == null || !x1.?secretRef.?name.orValue(null).startsWith("fission-internal-auth")))
      message: "spec.podspec.initContainers[*].envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: (variables.spec.?invocation.?retry.?maxAttempts.orValue(1) >= 1 && variables.spec.?invocation.?retry.?maxAttempts.orValue(1) <= 3)
      message: "spec.invocation.retry.maxAttempts: must be from 1 to 3, the first try included"
    - expression: (variables.spec.?invocation.?retry.?backoffBase.orValue(null) in variables.unset) || (variables.spec.?invocation.?retry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?invocation.?retry.?backoffBase.orValue(""))) >= duration("0"))
      message: 'spec.invocation.retry.backoffBase: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: (variables.spec.?invocation.?retry.?backoffCap.orValue(null) in variables.unset) || (variables.spec.?invocation.?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?invocation.?retry.?backoffCap.orValue(""))) >= duration("0"))
      message: 'spec.invocation.retry.backoffCap: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: '(variables.spec.?invocation.?retry.?backoffCap.orValue(null) in variables.unset) || duration(variables.spec.?invocation.?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?invocation.?retry.?backoffCap.orValue("")) : "0") == duration("0") || duration(variables.spec.?invocation.?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?invocation.?retry.?backoffCap.orValue("")) : "0") >= duration(variables.spec.?invocation.?retry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?invocation.?retry.?backoffBase.orValue("")) : "0")'
      message: "spec.invocation.retry.backoffCap: must be at least backoffBase"
    - expression: (variables.spec.?invocation.?maxAge.orValue(null) in variables.unset) || (variables.spec.?invocation.?maxAge.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?invocation.?maxAge.orValue(""))) > duration("0"))
      message: 'spec.invocation.maxAge: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
    - expression: 'duration(variables.spec.?invocation.?maxAge.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?invocation.?maxAge.orValue("")) : "0") <= duration("168h")'
      message: 'spec.invocation.maxAge: must be at most "168h", which is 7 days'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || (variables.spec.?invocation.?onSuccess.?function.orValue(null) != null) != (variables.spec.?invocation.?onSuccess.?topic.orValue(null) != null)
      message: "spec.invocation.onSuccess: must have exactly one of function and topic"
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.?type.orValue("name") == "name"
      message: 'spec.invocation.onSuccess.function.type: must be "name"; only HTTP triggers take weights'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.orValue(null) == null || !(variables.spec.?invocation.?onSuccess.?function.?type.orValue("") == "name") || (size(variables.spec.?invocation.?onSuccess.?function.?name.orValue("")) <= 63 && variables.spec.?invocation.?onSuccess.?function.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onSuccess.function.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.spec.?invocation.?onSuccess.?function.?alias.orValue(null) in variables.unset) || (variables.spec.?invocation.?onSuccess.?function.?version.orValue(null) in variables.unset)
      message: "spec.invocation.onSuccess.function: has both alias and version; keep one"
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.spec.?invocation.?onSuccess.?function.?alias.orValue(null) in variables.unset) || (size(variables.spec.?invocation.?onSuccess.?function.?alias.orValue("")) <= 63 && variables.spec.?invocation.?onSuccess.?function.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onSuccess.function.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.spec.?invocation.?onSuccess.?function.?alias.orValue(null) in variables.unset) || variables.spec.?invocation.?onSuccess.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onSuccess.function.alias: needs type "name"; remove it or change the type'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.spec.?invocation.?onSuccess.?function.?version.orValue(null) in variables.unset) || (size(variables.spec.?invocation.?onSuccess.?function.?version.orValue("")) <= 63 && variables.spec.?invocation.?onSuccess.?function.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onSuccess.function.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.spec.?invocation.?onSuccess.?function.?version.orValue(null) in variables.unset) || variables.spec.?invocation.?onSuccess.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onSuccess.function.version: needs type "name"; remove it or change the type'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?topic.orValue(null) == null || variables.spec.?invocation.?onSuccess.?topic.?messageQueueType.orValue("") in ["statestore","kafka"]
      message: 'spec.invocation.onSuccess.topic.messageQueueType: must be one of "statestore", "kafka"'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?topic.orValue(null) == null || variables.spec.?invocation.?onSuccess.?topic.?topic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.invocation.onSuccess.topic.topic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.spec.?invocation.?onSuccess.orValue(null) == null || variables.spec.?invocation.?onSuccess.?topic.orValue(null) == null || variables.spec.?invocation.?onSuccess.?topic.?messageQueueType.orValue("") != "kafka" || variables.spec.?invocation.?onSuccess.?topic.?topic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.invocation.onSuccess.topic.topic: must have two characters or more for Kafka, with a letter or digit at each end"
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || (variables.spec.?invocation.?onFailure.?function.orValue(null) != null) != (variables.spec.?invocation.?onFailure.?topic.orValue(null) != null)
      message: "spec.invocation.onFailure: must have exactly one of function and topic"
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.?type.orValue("name") == "name"
      message: 'spec.invocation.onFailure.function.type: must be "name"; only HTTP triggers take weights'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.orValue(null) == null || !(variables.spec.?invocation.?onFailure.?function.?type.orValue("") == "name") || (size(variables.spec.?invocation.?onFailure.?function.?name.orValue("")) <= 63 && variables.spec.?invocation.?onFailure.?function.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onFailure.function.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.orValue(null) == null || (variables.spec.?invocation.?onFailure.?function.?alias.orValue(null) in variables.unset) || (variables.spec.?invocation.?onFailure.?function.?version.orValue(null) in variables.unset)
      message: "spec.invocation.onFailure.function: has both alias and version; keep one"
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.orValue(null) == null || (variables.spec.?invocation.?onFailure.?function.?alias.orValue(null) in variables.unset) || (size(variables.spec.?invocation.?onFailure.?function.?alias.orValue("")) <= 63 && variables.spec.?invocation.?onFailure.?function.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onFailure.function.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.orValue(null) == null || (variables.spec.?invocation.?onFailure.?function.?alias.orValue(null) in variables.unset) || variables.spec.?invocation.?onFailure.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onFailure.function.alias: needs type "name"; remove it or change the type'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.orValue(null) == null || (variables.spec.?invocation.?onFailure.?function.?version.orValue(null) in variables.unset) || (size(variables.spec.?invocation.?onFailure.?function.?version.orValue("")) <= 63 && variables.spec.?invocation.?onFailure.?function.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onFailure.function.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?function.orValue(null) == null || (variables.spec.?invocation.?onFailure.?function.?version.orValue(null) in variables.unset) || variables.spec.?invocation.?onFailure.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onFailure.function.version: needs type "name"; remove it or change the type'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?topic.orValue(null) == null || variables.spec.?invocation.?onFailure.?topic.?messageQueueType.orValue("") in ["statestore","kafka"]
      message: 'spec.invocation.onFailure.topic.messageQueueType: must be one of "statestore", "kafka"'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?topic.orValue(null) == null || variables.spec.?invocation.?onFailure.?topic.?topic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.invocation.onFailure.topic.topic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.spec.?invocation.?onFailure.orValue(null) == null || variables.spec.?invocation.?onFailure.?topic.orValue(null) == null || variables.spec.?invocation.?onFailure.?topic.?messageQueueType.orValue("") != "kafka" || variables.spec.?invocation.?onFailure.?topic.?topic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.invocation.onFailure.topic.topic: must have two characters or more for Kafka, with a letter or digit at each end"
    - expression: (variables.spec.?state.?defaultTTL.orValue(null) in variables.unset) || (variables.spec.?state.?defaultTTL.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?state.?defaultTTL.orValue(""))) >= duration("0"))
      message: 'spec.state.defaultTTL: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: variables.spec.?state.?sticky.?name.orValue(null) != ""
      message: "spec.state.sticky.name: must name a header or query parameter"
    - expression: (variables.spec.?tool.?alias.orValue(null) in variables.unset) || (size(variables.spec.?tool.?alias.orValue("")) <= 63 && variables.spec.?tool.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.tool.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.spec.?provisionedConcurrency.?windows.orValue(null) == null || variables.spec.?provisionedConcurrency.?windows.orValue(null).all(x0, (x0.?duration.orValue(null) in variables.unset) || (x0.?duration.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x0.?duration.orValue(""))) > duration("0")))
      message: 'spec.provisionedConcurrency.windows[*].duration: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-functions
spec:
  policyName: isomer-functions
  validationActions:
    - Deny
