# Generated from packages/api by `node packages/api/scripts/generate.ts`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: isomer-workflows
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
          - workflows
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: spec
      expression: dyn(object.spec)
    - name: unset
      expression: '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]'
    - name: machines
      expression: "[dyn([variables.spec])] + variables.spec.states.map(name, variables.spec.states[name].?branches.orValue([]))"
  validations:
    - expression: variables.spec.?states.orValue(null) == null || variables.spec.?states.orValue(null).all(x0, variables.spec.?states.orValue(null)[x0].?type.orValue("") != "Map" || size(variables.spec.?states.orValue(null)[x0].?branches.orValue([])) <= 1)
      message: "spec.states.*.branches: must have exactly one branch in a Map state"
    - expression: variables.spec.?states.orValue(null) == null || variables.spec.?states.orValue(null).all(x0, variables.spec.?states.orValue(null)[x0].?branches.orValue(null) == null || variables.spec.?states.orValue(null)[x0].?branches.orValue(null).all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, !(x1.?states.orValue(null)[x2].?type.orValue("") in ["Parallel", "Map"]))))
      message: "spec.states.*.branches[*].states.*.type: cannot be Parallel or Map inside a branch; move the state to the top level"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?startAt.orValue("") in x1.?states.orValue(null)))
      message: "startAt: must name a state at the same level"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null).all(name, name.matches("^[\\w-]{1,64}$"))))
      message: 'states: each name must be 1 to 64 letters, digits, "_" and "-"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?function.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task"])))
      message: "states.*.function: has a meaning only in a Task state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?callback.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task"])))
      message: "states.*.callback: has a meaning only in a Task state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?timeout.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task"])))
      message: "states.*.timeout: has a meaning only in a Task state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?retry.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task"])))
      message: "states.*.retry: has a meaning only in a Task state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?catch.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map"])))
      message: "states.*.catch: has a meaning only in a Task or Parallel or Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?inputPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map"])))
      message: "states.*.inputPath: has a meaning only in a Task or Parallel or Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?resultPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map"])))
      message: "states.*.resultPath: has a meaning only in a Task or Parallel or Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?outputPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map"])))
      message: "states.*.outputPath: has a meaning only in a Task or Parallel or Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?next.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map","Wait"])))
      message: "states.*.next: has a meaning only in a Task or Parallel or Map or Wait state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?end.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map","Wait"])))
      message: "states.*.end: has a meaning only in a Task or Parallel or Map or Wait state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, !(x1.?states.orValue(null)[x2].?type.orValue("") in ["Choice"]) || !(x1.?states.orValue(null)[x2].?choices.orValue(null) in variables.unset))))
      message: "states.*.choices: is required in a Choice state"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?choices.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Choice"])))
      message: "states.*.choices: has a meaning only in a Choice state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?default.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Choice"])))
      message: "states.*.default: has a meaning only in a Choice state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, !(x1.?states.orValue(null)[x2].?type.orValue("") in ["Parallel","Map"]) || !(x1.?states.orValue(null)[x2].?branches.orValue(null) in variables.unset))))
      message: "states.*.branches: is required in a Parallel or Map state"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?branches.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Parallel","Map"])))
      message: "states.*.branches: has a meaning only in a Parallel or Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?maxConcurrency.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Parallel","Map"])))
      message: "states.*.maxConcurrency: has a meaning only in a Parallel or Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, !(x1.?states.orValue(null)[x2].?type.orValue("") in ["Map"]) || !(x1.?states.orValue(null)[x2].?itemsPath.orValue(null) in variables.unset))))
      message: "states.*.itemsPath: is required in a Map state"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?itemsPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Map"])))
      message: "states.*.itemsPath: has a meaning only in a Map state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, !(x1.?states.orValue(null)[x2].?type.orValue("") in ["Wait"]) || !(x1.?states.orValue(null)[x2].?duration.orValue(null) in variables.unset))))
      message: "states.*.duration: is required in a Wait state"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?duration.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?type.orValue("") in ["Wait"])))
      message: "states.*.duration: has a meaning only in a Wait state; remove it"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, !(x1.?states.orValue(null)[x2].?type.orValue("") in ["Task","Parallel","Map","Wait"]) || (x1.?states.orValue(null)[x2].?next.orValue(null) in variables.unset) != (x1.?states.orValue(null)[x2].?end.orValue(null) in variables.unset))))
      message: 'states.*: must have exactly one of next and "end: true"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?function.orValue(null) == null || (size(x1.?states.orValue(null)[x2].?function.?name.orValue("")) <= 63 && x1.?states.orValue(null)[x2].?function.?name.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")))))
      message: 'states.*.function.name: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?function.orValue(null) == null || (x1.?states.orValue(null)[x2].?function.?type.orValue("") != "function-weights" && (x1.?states.orValue(null)[x2].?function.?functionweights.orValue(null) in variables.unset)))))
      message: "states.*.function: cannot have weights; to split calls, name an alias that has a weight"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?function.orValue(null) == null || (x1.?states.orValue(null)[x2].?function.?alias.orValue(null) in variables.unset) || (x1.?states.orValue(null)[x2].?function.?version.orValue(null) in variables.unset))))
      message: "states.*.function: has both alias and version; keep one"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?function.orValue(null) == null || (x1.?states.orValue(null)[x2].?function.?alias.orValue(null) in variables.unset) || (size(x1.?states.orValue(null)[x2].?function.?alias.orValue("")) <= 63 && x1.?states.orValue(null)[x2].?function.?alias.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")))))
      message: 'states.*.function.alias: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?function.orValue(null) == null || (x1.?states.orValue(null)[x2].?function.?version.orValue(null) in variables.unset) || (size(x1.?states.orValue(null)[x2].?function.?version.orValue("")) <= 63 && x1.?states.orValue(null)[x2].?function.?version.orValue("").matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")))))
      message: 'states.*.function.version: must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?function.orValue(null) != null) || x1.?states.orValue(null)[x2].?type.orValue("") != "Task" || (x1.?states.orValue(null)[x2].?callback.orValue(null) != null))))
      message: "states.*.function: is required in a Task state, unless it has a callback"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?callback.?timeout.orValue(null) in variables.unset) || (x1.?states.orValue(null)[x2].?callback.?timeout.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x1.?states.orValue(null)[x2].?callback.?timeout.orValue(""))) > duration("0")))))
      message: 'states.*.callback.timeout: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?timeout.orValue(null) in variables.unset) || (x1.?states.orValue(null)[x2].?timeout.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x1.?states.orValue(null)[x2].?timeout.orValue(""))) > duration("0")))))
      message: 'states.*.timeout: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?duration.orValue(null) in variables.unset) || (x1.?states.orValue(null)[x2].?duration.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x1.?states.orValue(null)[x2].?duration.orValue(""))) > duration("0")))))
      message: 'states.*.duration: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?retry.?maxAttempts.orValue(1) >= 1 && x1.?states.orValue(null)[x2].?retry.?maxAttempts.orValue(1) <= 10))))
      message: "states.*.retry.maxAttempts: must be from 1 to 10, the first try included"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?retry.?backoffBase.orValue(null) in variables.unset) || (x1.?states.orValue(null)[x2].?retry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x1.?states.orValue(null)[x2].?retry.?backoffBase.orValue(""))) >= duration("0")))))
      message: 'states.*.retry.backoffBase: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue(null) in variables.unset) || (x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue(""))) >= duration("0")))))
      message: 'states.*.retry.backoffCap: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: 'variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue(null) in variables.unset) || duration(x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue("")) : "0") == duration("0") || duration(x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(x1.?states.orValue(null)[x2].?retry.?backoffCap.orValue("")) : "0") >= duration(x1.?states.orValue(null)[x2].?retry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(x1.?states.orValue(null)[x2].?retry.?backoffBase.orValue("")) : "0"))))'
      message: "states.*.retry.backoffCap: must be at least backoffBase"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?inputPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?inputPath.orValue("").startsWith("$"))))
      message: 'states.*.inputPath: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?resultPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?resultPath.orValue("").startsWith("$"))))
      message: 'states.*.resultPath: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?outputPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?outputPath.orValue("").startsWith("$"))))
      message: 'states.*.outputPath: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?itemsPath.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?itemsPath.orValue("").startsWith("$"))))
      message: 'states.*.itemsPath: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?next.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?next.orValue("") in x1.?states.orValue(null))))
      message: "states.*.next: must name a state at the same level"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, (x1.?states.orValue(null)[x2].?default.orValue(null) in variables.unset) || x1.?states.orValue(null)[x2].?default.orValue("") in x1.?states.orValue(null))))
      message: "states.*.default: must name a state at the same level"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, [!(x3.?and.orValue(null) in variables.unset), !(x3.?or.orValue(null) in variables.unset), (x3.?not.orValue(null) != null)].filter(held, held).size() > 0 || !(x3.?variable.orValue(null) in variables.unset)))))
      message: 'states.*.choices[*].variable: is required; set it to a path such as "$.total"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, [!(x3.?and.orValue(null) in variables.unset), !(x3.?or.orValue(null) in variables.unset), (x3.?not.orValue(null) != null)].filter(held, held).size() > 0 || (x3.?variable.orValue(null) in variables.unset) || x3.?variable.orValue("").startsWith("$")))))
      message: 'states.*.choices[*].variable: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, [!(x3.?and.orValue(null) in variables.unset), !(x3.?or.orValue(null) in variables.unset), (x3.?not.orValue(null) != null)].filter(held, held).size() > 0 || [(x3.?stringEquals.orValue(null) != null), (x3.?numericEquals.orValue(null) != null), (x3.?numericGreaterThan.orValue(null) != null), (x3.?numericLessThan.orValue(null) != null), (x3.?booleanEquals.orValue(null) != null), (x3.?isPresent.orValue(null) != null), (x3.?isNull.orValue(null) != null)].filter(held, held).size() == 1))))
      message: "states.*.choices[*]: must have exactly one of stringEquals, numericEquals, numericGreaterThan, numericLessThan, booleanEquals, isPresent, isNull"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, [!(x3.?and.orValue(null) in variables.unset), !(x3.?or.orValue(null) in variables.unset), (x3.?not.orValue(null) != null)].filter(held, held).size() == 0 || ([!(x3.?and.orValue(null) in variables.unset), !(x3.?or.orValue(null) in variables.unset), (x3.?not.orValue(null) != null)].filter(held, held).size() == 1 && (x3.?variable.orValue(null) in variables.unset) && [(x3.?stringEquals.orValue(null) != null), (x3.?numericEquals.orValue(null) != null), (x3.?numericGreaterThan.orValue(null) != null), (x3.?numericLessThan.orValue(null) != null), (x3.?booleanEquals.orValue(null) != null), (x3.?isPresent.orValue(null) != null), (x3.?isNull.orValue(null) != null)].filter(held, held).size() == 0)))))
      message: "states.*.choices[*]: must be either one comparison or exactly one of and, or, not"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?and.orValue(null) == null || x3.?and.orValue(null).all(x4, !(x4.?variable.orValue(null) in variables.unset))))))
      message: 'states.*.choices[*].and[*].variable: is required; set it to a path such as "$.total"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?and.orValue(null) == null || x3.?and.orValue(null).all(x4, (x4.?variable.orValue(null) in variables.unset) || x4.?variable.orValue("").startsWith("$"))))))
      message: 'states.*.choices[*].and[*].variable: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?and.orValue(null) == null || x3.?and.orValue(null).all(x4, [(x4.?stringEquals.orValue(null) != null), (x4.?numericEquals.orValue(null) != null), (x4.?numericGreaterThan.orValue(null) != null), (x4.?numericLessThan.orValue(null) != null), (x4.?booleanEquals.orValue(null) != null), (x4.?isPresent.orValue(null) != null), (x4.?isNull.orValue(null) != null)].filter(held, held).size() == 1)))))
      message: "states.*.choices[*].and[*]: must have exactly one of stringEquals, numericEquals, numericGreaterThan, numericLessThan, booleanEquals, isPresent, isNull"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?or.orValue(null) == null || x3.?or.orValue(null).all(x4, !(x4.?variable.orValue(null) in variables.unset))))))
      message: 'states.*.choices[*].or[*].variable: is required; set it to a path such as "$.total"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?or.orValue(null) == null || x3.?or.orValue(null).all(x4, (x4.?variable.orValue(null) in variables.unset) || x4.?variable.orValue("").startsWith("$"))))))
      message: 'states.*.choices[*].or[*].variable: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?or.orValue(null) == null || x3.?or.orValue(null).all(x4, [(x4.?stringEquals.orValue(null) != null), (x4.?numericEquals.orValue(null) != null), (x4.?numericGreaterThan.orValue(null) != null), (x4.?numericLessThan.orValue(null) != null), (x4.?booleanEquals.orValue(null) != null), (x4.?isPresent.orValue(null) != null), (x4.?isNull.orValue(null) != null)].filter(held, held).size() == 1)))))
      message: "states.*.choices[*].or[*]: must have exactly one of stringEquals, numericEquals, numericGreaterThan, numericLessThan, booleanEquals, isPresent, isNull"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?not.orValue(null) == null || !(x3.?not.?variable.orValue(null) in variables.unset)))))
      message: 'states.*.choices[*].not.variable: is required; set it to a path such as "$.total"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?not.orValue(null) == null || (x3.?not.?variable.orValue(null) in variables.unset) || x3.?not.?variable.orValue("").startsWith("$")))))
      message: 'states.*.choices[*].not.variable: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?not.orValue(null) == null || [(x3.?not.?stringEquals.orValue(null) != null), (x3.?not.?numericEquals.orValue(null) != null), (x3.?not.?numericGreaterThan.orValue(null) != null), (x3.?not.?numericLessThan.orValue(null) != null), (x3.?not.?booleanEquals.orValue(null) != null), (x3.?not.?isPresent.orValue(null) != null), (x3.?not.?isNull.orValue(null) != null)].filter(held, held).size() == 1))))
      message: "states.*.choices[*].not: must have exactly one of stringEquals, numericEquals, numericGreaterThan, numericLessThan, booleanEquals, isPresent, isNull"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?choices.orValue(null) == null || x1.?states.orValue(null)[x2].?choices.orValue(null).all(x3, x3.?next.orValue("") in x1.?states.orValue(null)))))
      message: "states.*.choices[*].next: must name a state at the same level"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?catch.orValue(null) == null || x1.?states.orValue(null)[x2].?catch.orValue(null).all(x3, !(x3.?errorType.orValue(null) in variables.unset)))))
      message: 'states.*.catch[*].errorType: must name an error, or be "Fission.All"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?catch.orValue(null) == null || x1.?states.orValue(null)[x2].?catch.orValue(null).all(x3, x3.?next.orValue("") in x1.?states.orValue(null)))))
      message: "states.*.catch[*].next: must name a state at the same level"
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?catch.orValue(null) == null || x1.?states.orValue(null)[x2].?catch.orValue(null).all(x3, (x3.?resultPath.orValue(null) in variables.unset) || x3.?resultPath.orValue("").startsWith("$")))))
      message: 'states.*.catch[*].resultPath: must be a JSONPath that starts with "$", such as "$.order.id"'
    - expression: variables.machines.all(x0, x0.all(x1, x1.?states.orValue(null) == null || x1.?states.orValue(null).all(x2, x1.?states.orValue(null)[x2].?catch.orValue(null) == null || size(x1.?states.orValue(null)[x2].?catch.orValue(null)) > 200 || [x1.?states.orValue(null)[x2].?catch.orValue(null).map(item, string(item.errorType))].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key))))))
      message: "states.*.catch[*].errorType: repeats another; catch each once"
    - expression: (variables.spec.?defaultRetry.?maxAttempts.orValue(1) >= 1 && variables.spec.?defaultRetry.?maxAttempts.orValue(1) <= 10)
      message: "spec.defaultRetry.maxAttempts: must be from 1 to 10, the first try included"
    - expression: (variables.spec.?defaultRetry.?backoffBase.orValue(null) in variables.unset) || (variables.spec.?defaultRetry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?defaultRetry.?backoffBase.orValue(""))) >= duration("0"))
      message: 'spec.defaultRetry.backoffBase: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: (variables.spec.?defaultRetry.?backoffCap.orValue(null) in variables.unset) || (variables.spec.?defaultRetry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?defaultRetry.?backoffCap.orValue(""))) >= duration("0"))
      message: 'spec.defaultRetry.backoffCap: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: '(variables.spec.?defaultRetry.?backoffCap.orValue(null) in variables.unset) || duration(variables.spec.?defaultRetry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?defaultRetry.?backoffCap.orValue("")) : "0") == duration("0") || duration(variables.spec.?defaultRetry.?backoffCap.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?defaultRetry.?backoffCap.orValue("")) : "0") >= duration(variables.spec.?defaultRetry.?backoffBase.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") ? string(variables.spec.?defaultRetry.?backoffBase.orValue("")) : "0")'
      message: "spec.defaultRetry.backoffCap: must be at least backoffBase"
    - expression: (variables.spec.?timeout.orValue(null) in variables.unset) || (variables.spec.?timeout.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?timeout.orValue(""))) > duration("0"))
      message: 'spec.timeout: must be a duration such as "90s" or "1h30m", more than zero; the largest unit is "h"'
    - expression: (variables.spec.?historyRetention.?maxAge.orValue(null) in variables.unset) || (variables.spec.?historyRetention.?maxAge.orValue("").matches("^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$") && duration(string(variables.spec.?historyRetention.?maxAge.orValue(""))) >= duration("0"))
      message: 'spec.historyRetention.maxAge: must be a duration such as "90s" or "1h30m", not negative; the largest unit is "h"'
    - expression: variables.spec.?historyRetention.?maxCount.orValue(0) >= 0
      message: "spec.historyRetention.maxCount: must not be negative"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: isomer-workflows
spec:
  policyName: isomer-workflows
  validationActions:
    - Deny
