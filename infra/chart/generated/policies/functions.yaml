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
          - functionversions
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
    - name: functionSpec
      expression: variables.spec.?snapshot.orValue(variables.spec)
  validations:
    - expression: variables.functionSpec.?environment.?namespace.orValue("") in ["", request.namespace]
      message: "spec.environment.namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.functionSpec.?package.?packageref.?namespace.orValue("") in ["", request.namespace]
      message: "spec.package.packageref.namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.functionSpec.?secrets.orValue(null) == null || variables.functionSpec.?secrets.orValue(null).all(x0, !(x0.?namespace.orValue(null) in variables.unset))
      message: "spec.secrets[*].namespace: must not be empty; set it to the function's namespace"
    - expression: variables.functionSpec.?secrets.orValue(null) == null || variables.functionSpec.?secrets.orValue(null).all(x0, x0.?namespace.orValue("") in ["", request.namespace])
      message: "spec.secrets[*].namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.functionSpec.?secrets.orValue(null) == null || variables.functionSpec.?secrets.orValue(null).all(x0, !x0.?mountPath.orValue("").matches("^\\/|(^|\\/)\\.\\.(\\/|$)|^(\\.(\\/+|$))+$|[\\\\\\0]"))
      message: 'spec.secrets[*].mountPath: must be a relative path without "..", with "/" between parts, such as "db"'
    - expression: 'variables.functionSpec.?secrets.orValue(null) == null || size(variables.functionSpec.?secrets.orValue(null)) > 200 || [variables.functionSpec.?secrets.orValue(null).map(item, string(string(!(item.?mountPath.orValue(null) in variables.unset) ? item.?mountPath.orValue("") : item.namespace + "/" + item.name).split("/").filter(part, !(part in ["", "."])).join("/")))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))'
      message: "spec.secrets[*].mountPath: is also the folder of another; give each its own"
    - expression: variables.functionSpec.?configmaps.orValue(null) == null || variables.functionSpec.?configmaps.orValue(null).all(x0, !(x0.?namespace.orValue(null) in variables.unset))
      message: "spec.configmaps[*].namespace: must not be empty; set it to the function's namespace"
    - expression: variables.functionSpec.?configmaps.orValue(null) == null || variables.functionSpec.?configmaps.orValue(null).all(x0, x0.?namespace.orValue("") in ["", request.namespace])
      message: "spec.configmaps[*].namespace: must be the object's own namespace: an object can refer only to its own"
    - expression: variables.functionSpec.?configmaps.orValue(null) == null || variables.functionSpec.?configmaps.orValue(null).all(x0, !x0.?mountPath.orValue("").matches("^\\/|(^|\\/)\\.\\.(\\/|$)|^(\\.(\\/+|$))+$|[\\\\\\0]"))
      message: 'spec.configmaps[*].mountPath: must be a relative path without "..", with "/" between parts, such as "db"'
    - expression: 'variables.functionSpec.?configmaps.orValue(null) == null || size(variables.functionSpec.?configmaps.orValue(null)) > 200 || [variables.functionSpec.?configmaps.orValue(null).map(item, string(string(!(item.?mountPath.orValue(null) in variables.unset) ? item.?mountPath.orValue("") : item.namespace + "/" + item.name).split("/").filter(part, !(part in ["", "."])).join("/")))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))'
      message: "spec.configmaps[*].mountPath: is also the folder of another; give each its own"
    - expression: variables.functionSpec.?env.orValue(null) == null || variables.functionSpec.?env.orValue(null).all(x0, x0.?name.orValue("").matches("^[ -<>-~]+$"))
      message: 'spec.env[*].name: must be printable ASCII without "=", such as DATABASE_URL'
    - expression: variables.functionSpec.?env.orValue(null) == null || variables.functionSpec.?env.orValue(null).all(x0, !(x0.?name.orValue("") in ["RESOURCE_VERSION_COUNT","LD_PRELOAD","NODE_OPTIONS","PYTHONPATH","HTTP_PROXY","http_proxy","HTTPS_PROXY","https_proxy","NO_PROXY","no_proxy"] || ["FISSION_","ISOMER_"].exists(prefix, x0.?name.orValue("").startsWith(prefix))))
      message: "spec.env[*].name: is reserved for the platform; choose a name other than FISSION_*, ISOMER_*, RESOURCE_VERSION_COUNT, LD_PRELOAD, NODE_OPTIONS, PYTHONPATH, HTTP_PROXY, http_proxy, HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy"
    - expression: variables.functionSpec.?env.orValue(null) == null || variables.functionSpec.?env.orValue(null).all(x0, x0.?valueFrom.orValue(null) == null || (x0.?value.orValue(null) in variables.unset))
      message: "spec.env[*]: has both value and valueFrom; keep one"
    - expression: variables.functionSpec.?env.orValue(null) == null || variables.functionSpec.?env.orValue(null).all(x0, x0.?valueFrom.orValue(null) == null || x0.?valueFrom.orValue(null).filter(key, x0.?valueFrom.orValue(null)[key] != null) in [["secretKeyRef"], ["configMapKeyRef"]])
      message: "spec.env[*].valueFrom: must have exactly one of secretKeyRef and configMapKeyRef"
    - expression: variables.functionSpec.?env.orValue(null) == null || variables.functionSpec.?env.orValue(null).all(x0, x0.?valueFrom.orValue(null) == null || (!(x0.?valueFrom.?secretKeyRef.?name.orValue(null) in variables.unset) && !(x0.?valueFrom.?secretKeyRef.?key.orValue(null) in variables.unset)) || (!(x0.?valueFrom.?configMapKeyRef.?name.orValue(null) in variables.unset) && !(x0.?valueFrom.?configMapKeyRef.?key.orValue(null) in variables.unset)))
      message: "spec.env[*].valueFrom: must give the name of the object and one of its keys"
    - expression: variables.functionSpec.?env.orValue(null) == null || size(variables.functionSpec.?env.orValue(null)) > 200 || [variables.functionSpec.?env.orValue(null).map(item, string(item.name))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))
      message: "spec.env[*].name: repeats another; set each once"
    - expression: variables.functionSpec.?envFrom.orValue(null) == null || variables.functionSpec.?envFrom.orValue(null).all(x0, ((x0.?secretRef.orValue(null) != null) != (x0.?configMapRef.orValue(null) != null) && (!(x0.?secretRef.?name.orValue(null) in variables.unset) || !(x0.?configMapRef.?name.orValue(null) in variables.unset))))
      message: "spec.envFrom[*]: must have exactly one of secretRef and configMapRef, with a name"
    - expression: variables.functionSpec.?envFrom.orValue(null) == null || variables.functionSpec.?envFrom.orValue(null).all(x0, (x0.?prefix.orValue(null) in variables.unset) || x0.?prefix.orValue("").matches("^[ -<>-~]+$"))
      message: 'spec.envFrom[*].prefix: must be printable ASCII without "=", such as DATABASE_URL'
    - expression: variables.functionSpec.?envFrom.orValue(null) == null || variables.functionSpec.?envFrom.orValue(null).all(x0, (x0.?prefix.orValue(null) in variables.unset) || !["FISSION_","ISOMER_"].exists(prefix, x0.?prefix.orValue("").startsWith(prefix)))
      message: "spec.envFrom[*].prefix: is reserved for the platform; choose another prefix"
    - expression: variables.functionSpec.?InvokeStrategy.?StrategyType.orValue("") in ["","execution"]
      message: 'spec.InvokeStrategy.StrategyType: must be one of "", "execution"'
    - expression: (variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue(null) in variables.unset) || variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["poolmgr","newdeploy","container"]
      message: 'spec.InvokeStrategy.ExecutionStrategy.ExecutorType: must be one of "poolmgr", "newdeploy", "container"'
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?MinScale.orValue(0) >= 0'
      message: "spec.InvokeStrategy.ExecutionStrategy.MinScale: must be at least 0"
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?MaxScale.orValue(0) >= 1'
      message: "spec.InvokeStrategy.ExecutionStrategy.MaxScale: must be at least 1 for a newdeploy or container function"
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?MaxScale.orValue(0) >= variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?MinScale.orValue(0)'
      message: "spec.InvokeStrategy.ExecutionStrategy.MaxScale: must be at least MinScale"
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || (variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?TargetCPUPercent.orValue(0) >= 0 && variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?TargetCPUPercent.orValue(0) <= 100)'
      message: "spec.InvokeStrategy.ExecutionStrategy.TargetCPUPercent: must be from 0 to 100"
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") in ["newdeploy", "container"]) || !(variables.functionSpec.?provisionedConcurrency.orValue(null) != null)'
      message: "spec.provisionedConcurrency: is for poolmgr functions only; use MinScale instead"
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container") || (variables.functionSpec.?podspec.orValue(null) != null)'
      message: "spec.podspec: is required for a container function; give its image and port"
    - expression: '!(variables.functionSpec.?InvokeStrategy.?ExecutionStrategy.?ExecutorType.orValue("") == "container") || (variables.functionSpec.?envFrom.orValue(null) in variables.unset) || ((variables.functionSpec.?secrets.orValue(null) in variables.unset) && (variables.functionSpec.?configmaps.orValue(null) in variables.unset))'
      message: "spec.envFrom: cannot go with secrets or configmaps in a container function; move those into it"
    - expression: variables.functionSpec.?secrets.orValue(null) == null || variables.functionSpec.?secrets.orValue(null).all(x0, x0.?name.orValue(null) == null || !x0.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.secrets[*].name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.functionSpec.?env.orValue(null) == null || variables.functionSpec.?env.orValue(null).all(x0, x0.?valueFrom.?secretKeyRef.?name.orValue(null) == null || !x0.?valueFrom.?secretKeyRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.env[*].valueFrom.secretKeyRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: variables.functionSpec.?envFrom.orValue(null) == null || variables.functionSpec.?envFrom.orValue(null).all(x0, x0.?secretRef.?name.orValue(null) == null || !x0.?secretRef.?name.orValue(null).startsWith("fission-internal-auth"))
      message: "spec.envFrom[*].secretRef.name: is reserved for the platform's keys, as is every \"fission-internal-auth…\"; use a Secret of your own"
    - expression: (variables.functionSpec.?invocation.?retry.?maxAttempts.orValue(1) >= 1 && variables.functionSpec.?invocation.?retry.?maxAttempts.orValue(1) <= 3)
      message: "spec.invocation.retry.maxAttempts: must be from 1 to 3, the first try included"
    - expression: (variables.functionSpec.?invocation.?retry.?backoffBase.orValue(null) in variables.unset) || (variables.functionSpec.?invocation.?retry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.functionSpec.?invocation.?retry.?backoffBase.orValue(""))) >= duration("0"))
      message: 'spec.invocation.retry.backoffBase: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: (variables.functionSpec.?invocation.?retry.?backoffCap.orValue(null) in variables.unset) || (variables.functionSpec.?invocation.?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.functionSpec.?invocation.?retry.?backoffCap.orValue(""))) >= duration("0"))
      message: 'spec.invocation.retry.backoffCap: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: '(variables.functionSpec.?invocation.?retry.?backoffCap.orValue(null) in variables.unset) || duration(variables.functionSpec.?invocation.?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.functionSpec.?invocation.?retry.?backoffCap.orValue("")) : "0") == duration("0") || duration(variables.functionSpec.?invocation.?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.functionSpec.?invocation.?retry.?backoffCap.orValue("")) : "0") >= duration(variables.functionSpec.?invocation.?retry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.functionSpec.?invocation.?retry.?backoffBase.orValue("")) : "0")'
      message: "spec.invocation.retry.backoffCap: must be at least backoffBase"
    - expression: (variables.functionSpec.?invocation.?maxAge.orValue(null) in variables.unset) || (variables.functionSpec.?invocation.?maxAge.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.functionSpec.?invocation.?maxAge.orValue(""))) > duration("0"))
      message: 'spec.invocation.maxAge: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
    - expression: 'duration(variables.functionSpec.?invocation.?maxAge.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.functionSpec.?invocation.?maxAge.orValue("")) : "0") <= duration("168h")'
      message: 'spec.invocation.maxAge: must be at most "168h", which is 7 days'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || (variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) != null) != (variables.functionSpec.?invocation.?onSuccess.?topic.orValue(null) != null)
      message: "spec.invocation.onSuccess: must have exactly one of function and topic"
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.?type.orValue("name") == "name"
      message: 'spec.invocation.onSuccess.function.type: must be "name"; only HTTP triggers take weights'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.?type.orValue("") == "function-weights" || (size(variables.functionSpec.?invocation.?onSuccess.?function.?name.orValue("")) <= 63 && variables.functionSpec.?invocation.?onSuccess.?function.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onSuccess.function.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onSuccess.?function.?alias.orValue(null) in variables.unset) || (variables.functionSpec.?invocation.?onSuccess.?function.?version.orValue(null) in variables.unset)
      message: "spec.invocation.onSuccess.function: has both alias and version; keep one"
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onSuccess.?function.?alias.orValue(null) in variables.unset) || (size(variables.functionSpec.?invocation.?onSuccess.?function.?alias.orValue("")) <= 63 && variables.functionSpec.?invocation.?onSuccess.?function.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onSuccess.function.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onSuccess.?function.?alias.orValue(null) in variables.unset) || variables.functionSpec.?invocation.?onSuccess.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onSuccess.function.alias: needs type "name"; remove it or change the type'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onSuccess.?function.?version.orValue(null) in variables.unset) || (size(variables.functionSpec.?invocation.?onSuccess.?function.?version.orValue("")) <= 63 && variables.functionSpec.?invocation.?onSuccess.?function.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onSuccess.function.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onSuccess.?function.?version.orValue(null) in variables.unset) || variables.functionSpec.?invocation.?onSuccess.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onSuccess.function.version: needs type "name"; remove it or change the type'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?topic.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?topic.?messageQueueType.orValue("") in ["statestore","kafka"]
      message: 'spec.invocation.onSuccess.topic.messageQueueType: must be one of "statestore", "kafka"'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?topic.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?topic.?topic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.invocation.onSuccess.topic.topic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.functionSpec.?invocation.?onSuccess.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?topic.orValue(null) == null || variables.functionSpec.?invocation.?onSuccess.?topic.?messageQueueType.orValue("") != "kafka" || variables.functionSpec.?invocation.?onSuccess.?topic.?topic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.invocation.onSuccess.topic.topic: must have two characters or more for Kafka, with a letter or digit at each end"
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || (variables.functionSpec.?invocation.?onFailure.?function.orValue(null) != null) != (variables.functionSpec.?invocation.?onFailure.?topic.orValue(null) != null)
      message: "spec.invocation.onFailure: must have exactly one of function and topic"
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.?type.orValue("name") == "name"
      message: 'spec.invocation.onFailure.function.type: must be "name"; only HTTP triggers take weights'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.?type.orValue("") == "function-weights" || (size(variables.functionSpec.?invocation.?onFailure.?function.?name.orValue("")) <= 63 && variables.functionSpec.?invocation.?onFailure.?function.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onFailure.function.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onFailure.?function.?alias.orValue(null) in variables.unset) || (variables.functionSpec.?invocation.?onFailure.?function.?version.orValue(null) in variables.unset)
      message: "spec.invocation.onFailure.function: has both alias and version; keep one"
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onFailure.?function.?alias.orValue(null) in variables.unset) || (size(variables.functionSpec.?invocation.?onFailure.?function.?alias.orValue("")) <= 63 && variables.functionSpec.?invocation.?onFailure.?function.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onFailure.function.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onFailure.?function.?alias.orValue(null) in variables.unset) || variables.functionSpec.?invocation.?onFailure.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onFailure.function.alias: needs type "name"; remove it or change the type'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onFailure.?function.?version.orValue(null) in variables.unset) || (size(variables.functionSpec.?invocation.?onFailure.?function.?version.orValue("")) <= 63 && variables.functionSpec.?invocation.?onFailure.?function.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.invocation.onFailure.function.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?function.orValue(null) == null || (variables.functionSpec.?invocation.?onFailure.?function.?version.orValue(null) in variables.unset) || variables.functionSpec.?invocation.?onFailure.?function.?type.orValue("") == "name"
      message: 'spec.invocation.onFailure.function.version: needs type "name"; remove it or change the type'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?topic.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?topic.?messageQueueType.orValue("") in ["statestore","kafka"]
      message: 'spec.invocation.onFailure.topic.messageQueueType: must be one of "statestore", "kafka"'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?topic.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?topic.?topic.orValue("").matches("^[\\w.-]{1,249}$")
      message: 'spec.invocation.onFailure.topic.topic: must be 1 to 249 letters, digits, ".", "_" and "-"'
    - expression: variables.functionSpec.?invocation.?onFailure.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?topic.orValue(null) == null || variables.functionSpec.?invocation.?onFailure.?topic.?messageQueueType.orValue("") != "kafka" || variables.functionSpec.?invocation.?onFailure.?topic.?topic.orValue("").matches("^[a-zA-Z0-9].*[a-zA-Z0-9]$")
      message: "spec.invocation.onFailure.topic.topic: must have two characters or more for Kafka, with a letter or digit at each end"
    - expression: (variables.functionSpec.?state.?defaultTTL.orValue(null) in variables.unset) || (variables.functionSpec.?state.?defaultTTL.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.functionSpec.?state.?defaultTTL.orValue(""))) >= duration("0"))
      message: 'spec.state.defaultTTL: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: variables.functionSpec.?state.?sticky.?name.orValue(null) != ""
      message: "spec.state.sticky.name: must name a header or query parameter"
    - expression: (variables.functionSpec.?tool.?alias.orValue(null) in variables.unset) || (size(variables.functionSpec.?tool.?alias.orValue("")) <= 63 && variables.functionSpec.?tool.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
      message: 'spec.tool.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.functionSpec.?provisionedConcurrency.?windows.orValue(null) == null || variables.functionSpec.?provisionedConcurrency.?windows.orValue(null).all(x0, (x0.?duration.orValue(null) in variables.unset) || (x0.?duration.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x0.?duration.orValue(""))) > duration("0")))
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
