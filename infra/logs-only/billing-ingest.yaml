apiVersion: apps/v1
kind: Deployment
metadata: { name: billing-ingest }
spec:
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector: { matchLabels: { svc: billing-ingest } }
  template:
    metadata: { labels: { svc: billing-ingest } }
    spec:
      serviceAccountName: billing-ingest
      enableServiceLinks: false
      securityContext:
        { runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: billing-ingest
          image: isomer-billing-ingest
          env:
            - { name: BILLING_SOURCE, value: gateway }
            - { name: BILLING_TIME_ZONE, value: UTC }
            # Fission's router lets a function set any header of the answer, so none is believed.
            - { name: INGEST_ROUTER, value: fission }
            - { name: FISSION_TENANCY_MODE, value: static }
            - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
          envFrom:
            # BILLING_DSN, INGEST_TOKEN, and a FISSION_INTERNAL_AUTH_SECRET that nothing else has.
            - secretRef: { name: billing-ingest }
          ports:
            - { name: http, containerPort: 8895 }
            - { name: metrics, containerPort: 8080 }
          readinessProbe:
            { httpGet: { path: /readyz, port: metrics }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 5 }
          resources: { requests: { cpu: 20m, memory: 128Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
---
apiVersion: v1
kind: Service
metadata: { name: billing-ingest }
spec:
  selector: { svc: billing-ingest }
  ports: [{ name: http, port: 8895, targetPort: 8895 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: billing-ingest }
spec:
  podSelector: { matchLabels: { svc: billing-ingest } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: gateway } } }]
      ports: [{ port: 8895 }]
    - from:
        [{ namespaceSelector: {}, podSelector: { matchExpressions: [{ key: executorType, operator: DoesNotExist }] } }]
      ports: [{ port: 8080 }]
---
# By this the CLI finds it, given FISSION_NAMESPACE=isomer-billing.
apiVersion: v1
kind: ConfigMap
metadata: { name: isomer-endpoints }
data: { billingUrl: "http://billing-ingest.isomer-billing:8895" }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: billing-ingest }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: isomer-billing-logs-only }
rules:
  - { apiGroups: [fission.io], resources: [functions, environments], verbs: [list, watch] }
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  # The cluster's client CA, against which users' certificates are checked.
  - { apiGroups: [""], resources: [configmaps], resourceNames: [extension-apiserver-authentication], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: isomer-billing-logs-only }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: isomer-billing-logs-only }
subjects: [{ kind: ServiceAccount, name: billing-ingest, namespace: isomer-billing }]
