apiVersion: apps/v1
kind: Deployment
metadata: { name: traefik, namespace: gateway }
spec:
  # Traefik cannot share its certificates between replicas.
  replicas: 1
  strategy: { type: Recreate }
  selector: { matchLabels: { app: traefik } }
  template:
    metadata: { labels: { app: traefik } }
    spec:
      serviceAccountName: traefik
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        # Traefik refuses an acme.json that its group may read, as the kubelet would otherwise make it at each start.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: traefik
          image: docker.io/library/traefik:v3.7
          args: [--configFile=/etc/traefik/traefik.yaml]
          ports:
            - { name: web, containerPort: 8000 }
            - { name: websecure, containerPort: 8443 }
            - { name: health, containerPort: 8080 }
          readinessProbe: { httpGet: { path: /ping, port: health }, periodSeconds: 2 }
          resources: { requests: { cpu: 100m, memory: 96Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: files, mountPath: /etc/traefik }
            - { name: data, mountPath: /data }
      volumes:
        - { name: files, configMap: { name: traefik } }
        - { name: data, persistentVolumeClaim: { claimName: traefik } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: traefik, namespace: gateway }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: traefik, namespace: gateway }
spec:
  type: LoadBalancer
  # It keeps the caller's address, by which calls are counted.
  externalTrafficPolicy: Local
  selector: { app: traefik }
  ports:
    - { name: web, port: 80, targetPort: web }
    - { name: websecure, port: 443, targetPort: websecure }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: traefik, namespace: gateway }
---
# For triggers' Ingresses. Traefik watches every Secret of their namespace, so it can read the master key.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: traefik, namespace: fission }
rules:
  - { apiGroups: [""], resources: [services, secrets], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: traefik, namespace: fission }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: traefik }
subjects: [{ kind: ServiceAccount, name: traefik, namespace: gateway }]
