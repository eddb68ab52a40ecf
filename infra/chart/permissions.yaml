# What each service may do: everywhere, in function namespaces, and in the release's own namespace.
# `withTenants` and `withoutTenants` add to `everywhere`, by tenancy.mode. With tenants, each also watches them and namespaces.
# `withConnectors` adds to each of the three, with mqt_keda.enabled.
router:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, httptriggers], verbs: [get, list, watch] }
    - { apiGroups: [fission.io], resources: [functionversions, functionaliases, workflows], verbs: [list, watch] }
    # A connector's key works for as long as its trigger exists.
    - { apiGroups: [fission.io], resources: [messagequeuetriggers], verbs: [list, watch] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
    # It watches only those that are labelled as API keys, but RBAC has no narrower way to allow that.
    - { apiGroups: [""], resources: [configmaps], verbs: [list, watch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [httptriggers/status], verbs: [patch] }

executor:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, environments, packages], verbs: [get, list, watch] }
    - { apiGroups: [fission.io], resources: [functionversions, functionaliases], verbs: [list, watch] }
    # It watches only the metadata of Secrets, but RBAC has no narrower way to allow that.
    - { apiGroups: [""], resources: [configmaps, secrets, pods, services, namespaces], verbs: [list, watch] }
    - { apiGroups: [apps], resources: [deployments], verbs: [list, watch] }
    - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
    # This and the next three are for releasing Fission's finalizers, also in a namespace whose tenant has left.
    - { apiGroups: [fission.io], resources: [workflowruns], verbs: [list] }
  withTenants:
    - { apiGroups: [fission.io], resources: [functions, workflowruns], verbs: [patch] }
  withoutTenants:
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

# The admission policy isomer-builder narrows its writes.
buildermgr:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, environments, packages], verbs: [get, list, watch] }
    - { apiGroups: [""], resources: [pods, services], verbs: [list, watch] }
    - { apiGroups: [apps], resources: [deployments], verbs: [list, watch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [functions, functions/status, packages, packages/status], verbs: [patch] }
    # The first two are those that a builder takes variables from: when one changes, a build is not reused.
    - { apiGroups: [""], resources: [configmaps, secrets, pods/log], verbs: [get] }
    - { apiGroups: [""], resources: [secrets], resourceNames: [fission-internal-auth-builder], verbs: [create, patch] }
    - { apiGroups: [""], resources: [pods], verbs: [patch, delete] }
    - { apiGroups: [""], resources: [services], verbs: [create, patch, delete] }
    - { apiGroups: [apps], resources: [deployments], verbs: [create, patch, delete] }
  own:
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
    - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [isomer-builder], verbs: [get, update] }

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
    - apiGroups: [fission.io]
      resources: [httptriggers, functions, packages, environments, functionversions, functionaliases, canaryconfigs]
      verbs: [get, list, watch]
    # What else may refer to a version.
    - apiGroups: [fission.io]
      resources: [timetriggers, kuberneteswatchtriggers, messagequeuetriggers, workflows, workflowruns]
      verbs: [list]
    # Only its finalizer, which must also be released in a namespace that has lost its RoleBindings.
    - { apiGroups: [fission.io], resources: [functionversions], verbs: [patch] }
  functionNamespaces:
    - apiGroups: [fission.io]
      resources: [httptriggers/status, functions/status, functionaliases/status, canaryconfigs/status]
      verbs: [patch]
    # A canary's weights, and an alias's label and owner.
    - { apiGroups: [fission.io], resources: [httptriggers, functionaliases], verbs: [patch] }
    # Some clusters ask this of whoever sets an owner.
    - { apiGroups: [fission.io], resources: [functionaliases], verbs: [delete] }
    # Versions, and their copies of Packages.
    - { apiGroups: [fission.io], resources: [functionversions, packages], verbs: [create, patch, delete] }
  own:
    # To find every router.
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list] }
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
    # It watches only the metadata of Secrets, but RBAC has no narrower way to allow that.
    - { apiGroups: [""], resources: [secrets], verbs: [list, watch] }
    # This and `own`: the addresses that a trigger's broker may not have.
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], resourceNames: [kubernetes], verbs: [get] }
  withTenants:
    # To say that a trigger's namespace is no longer served.
    - { apiGroups: [fission.io], resources: [messagequeuetriggers/status], verbs: [patch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [messagequeuetriggers/status], verbs: [patch] }
    - { apiGroups: [""], resources: [secrets], verbs: [get] }
  own:
    - { apiGroups: [""], resources: [services], verbs: [list] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list] }
  # The admission policy isomer-connectors narrows these.
  withConnectors:
    everywhere:
      - { apiGroups: [apps], resources: [deployments], verbs: [list, watch] }
      - { apiGroups: [keda.sh], resources: [scaledobjects, triggerauthentications], verbs: [list, watch] }
    functionNamespaces:
      - { apiGroups: [""], resources: [secrets], verbs: [create, patch, delete] }
      - { apiGroups: [apps], resources: [deployments], verbs: &apply [get, create, patch, delete] }
      - { apiGroups: [keda.sh], resources: [scaledobjects, triggerauthentications], verbs: *apply }
      # Some clusters ask this of whoever sets blockOwnerDeletion.
      - { apiGroups: [fission.io], resources: [messagequeuetriggers/finalizers], verbs: [update] }
    own:
      - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        resourceNames: [isomer-mq-connectors]
        verbs: [get, update]

event-trigger:
  everywhere:
    - apiGroups: [fission.io]
      resources: [functions, timetriggers, kuberneteswatchtriggers]
      verbs: [get, list, watch]
  withTenants:
    # To say that a trigger's namespace is no longer served.
    - &eventStatus
      apiGroups: [fission.io]
      resources: [timetriggers/status, kuberneteswatchtriggers/status]
      verbs: [patch]
  functionNamespaces:
    - *eventStatus
    - { apiGroups: [""], resources: [pods, services, replicationcontrollers], verbs: [list, watch] }
    - { apiGroups: [batch], resources: [jobs], verbs: [list, watch] }
  own:
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
    - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [event-trigger], verbs: [get, update] }

# The admission policy isomer-services narrows its patches.
workflow:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [workflows, workflowruns], verbs: [get, list, watch] }
    # Only its finalizer, which must also be released in a namespace that has lost its RoleBindings.
    - { apiGroups: [fission.io], resources: [workflowruns], verbs: [patch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [workflows/status, workflowruns/status], verbs: [patch] }
    # For triggers, and for historyRetention.
    - { apiGroups: [fission.io], resources: [workflowruns], verbs: [create, delete] }

# It acts with its users' rights, and has none of its own.
console: {}

mcp:
  everywhere:
    - { apiGroups: [fission.io], resources: [functions, functionversions, functionaliases], verbs: [list, watch] }
    # For API keys, as the router.
    - { apiGroups: [""], resources: [configmaps], verbs: [list, watch] }
  functionNamespaces:
    - { apiGroups: [fission.io], resources: [functions/status], verbs: [patch] }

# The admission policy isomer-openwhisk narrows its writes.
openwhisk:
  functionNamespaces:
    - apiGroups: [fission.io]
      resources: [functions, packages, timetriggers, messagequeuetriggers]
      verbs: &entities [get, list, create, update, delete]
    - { apiGroups: [""], resources: [configmaps, secrets], verbs: *entities }
    - { apiGroups: [fission.io], resources: [environments], verbs: [get, create, update] }
    - { apiGroups: [fission.io], resources: [functionversions], verbs: [list] }
  own:
    # It watches only those that are labelled as credentials, but RBAC has no narrower way to allow that.
    - { apiGroups: [""], resources: [secrets], verbs: [list, watch] }
    - { apiGroups: [""], resources: [configmaps], resourceNames: [isomer-endpoints], verbs: [get] }

billing-ingest:
  checksUsers: true
  everywhere:
    # For the memory of a call that only the gateway saw.
    - { apiGroups: [fission.io], resources: [functions, environments], verbs: [list, watch] }
  withTenants:
    # Budgets: their state, and their alerts.
    - { apiGroups: [fission.io], resources: [fissiontenants], verbs: [get] }
    - { apiGroups: [fission.io], resources: [fissiontenants/status], verbs: [patch] }
    - { apiGroups: [""], resources: [events], verbs: [create] }

# This and the next are for backup.yaml's pods, and exist only with those.
backup:
  everywhere:
    - { apiGroups: [fission.io], resources: ["*"], verbs: [list] }
    - { apiGroups: [""], resources: [namespaces, secrets, configmaps], verbs: [list] }

restore:
  everywhere:
    - { apiGroups: [fission.io], resources: ["*"], verbs: [get, create, patch] }
    - { apiGroups: [""], resources: [namespaces, secrets, configmaps], verbs: [get, create, patch] }
    # It makes none. By this right the policy isomer-developer tells an administrator, who may write a Package's status.
    - { apiGroups: [""], resources: [pods], verbs: [create] }

# rbac.yaml adds `bind` on the roles that it hands out. The admission policy isomer-tenant-controller narrows all of this.
tenant-controller:
  checksUsers: true
  everywhere:
    - { apiGroups: [fission.io], resources: [fissiontenants], verbs: [get, create, patch, delete] }
    - { apiGroups: [fission.io], resources: [fissiontenants/status], verbs: [patch] }
    - { apiGroups: [""], resources: [namespaces], verbs: [get, create, patch, delete] }
    # To count the code inside them.
    - { apiGroups: [fission.io], resources: [packages], verbs: [get, list, watch] }
    # To see that a deleted tenant's instances have gone.
    - { apiGroups: [""], resources: [pods, services], verbs: [list] }
    - { apiGroups: [apps], resources: [deployments], verbs: [list] }
    - { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list] }
    - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list] }
    # RBAC cannot limit `create` by name.
    - { apiGroups: [""], resources: [secrets], verbs: [create] }
    - apiGroups: [""]
      resources: [secrets]
      resourceNames: [fission-internal-auth-keys]
      verbs: [get, list, watch, update, patch, delete]
    - { apiGroups: [""], resources: [serviceaccounts, resourcequotas, limitranges], verbs: [list, watch, create] }
    - apiGroups: [""]
      resources: [serviceaccounts]
      resourceNames: [fission-fetcher, fission-builder, isomer-developer]
      verbs: &repair [get, update, patch, delete]
    - { apiGroups: [""], resources: [resourcequotas, limitranges], resourceNames: [isomer-tenant], verbs: *repair }
    - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch, create] }
    - apiGroups: [networking.k8s.io]
      resources: [networkpolicies]
      resourceNames:
        [isomer-tenant-functions, isomer-tenant-container-functions, isomer-tenant-builders, isomer-tenant-egress]
      verbs: *repair
    - apiGroups: [rbac.authorization.k8s.io]
      resources: [rolebindings]
      verbs: [get, list, watch, create, update, patch, delete]
  own:
    - { apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, update] }
    - { apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [isomer-tenant-cli], verbs: [bind] }
    - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
    - apiGroups: [coordination.k8s.io]
      resources: [leases]
      resourceNames: [isomer-tenant-controller]
      verbs: [get, update]
