# What each service may do: everywhere, in function namespaces, and in the release's own namespace.
router:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, httptriggers], verbs: [get, list, watch] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [httptriggers/status], verbs: [patch] }

executor:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, environments, packages], verbs: [get, list, watch] }
    # It watches only the metadata of Secrets, but RBAC has no narrower way to allow that.
    - { apiGroups: [""], resources: [configmaps, secrets, pods, services, namespaces], verbs: [list, watch] }
    - { apiGroups: [apps], resources: [deployments], verbs: [list, watch] }
    - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
    # These two, and the first rule below, are for releasing Fission's finalizers. A tenant has no namespace.
    - { apiGroups: [fission.io], resources: [workflowruns], verbs: [list] }
    - { apiGroups: [fission.io], resources: [fissiontenants], verbs: [list, patch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [functions, workflowruns], verbs: [patch] }
    - { apiGroups: [fission.io], resources: [functions/status, packages/status], verbs: [patch] }
    - { apiGroups: [""], resources: [configmaps, secrets, pods/log], verbs: [get] }
    - { apiGroups: [""], resources: [secrets], verbs: [create] }
    - { apiGroups: [""], resources: [secrets], resourceNames: [fission-internal-auth-keys], verbs: [patch, update] }
    - { apiGroups: [""], resources: [pods, services], verbs: &manage [get, create, patch, update, delete] }
    - { apiGroups: [apps], resources: [deployments], verbs: *manage }
    - { apiGroups: [apps], resources: [deployments/scale], verbs: [patch] }
    - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: *manage }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *manage }
  own:
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
    - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [isomer-executor], verbs: [get, update] }
    - { apiGroups: [""], resources: [pods], verbs: [get] }

storagesvc:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [packages], verbs: [list] }
    # This and the next: the addresses that a package's URL may not reach.
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], resourceNames: [kubernetes], verbs: [get] }
  own:
    - { apiGroups: [""], resources: [services], verbs: [list] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list] }

release-controller:
  everywhere:
    - { apiGroups: [fission.io], resources: [httptriggers], verbs: [get, list, watch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [httptriggers/status], verbs: [patch] }
  own:
    - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch, create, update, delete] }
    - {
        apiGroups: [gateway.networking.k8s.io],
        resources: [httproutes],
        verbs: [get, list, watch, create, update, delete],
      }
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
    - {
        apiGroups: [coordination.k8s.io],
        resources: [leases],
        resourceNames: [isomer-release-controller],
        verbs: [get, update],
      }

statesvc:
  checksUsers: true
  everywhere:
    # It patches only its finalizer. A namespace that is being deleted loses its RoleBindings before its Functions, so
    # with a right that was bound there, it would never go.
    - { apiGroups: [fission.io], resources: [functions], verbs: [get, list, watch, patch] }

mqtrigger-statestore:
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, messagequeuetriggers], verbs: [list, watch] }
    # To remove the topics of one that is gone.
    - { apiGroups: [""], resources: [namespaces], verbs: [get] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [messagequeuetriggers/status], verbs: [patch] }
