apiVersion: apps/v1
kind: Deployment
metadata: { name: apisix, namespace: gateway }
spec:
  replicas: 2
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector: { matchLabels: { app: apisix } }
  template:
    metadata: { labels: { app: apisix } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext: { runAsNonRoot: true, runAsUser: 636, runAsGroup: 636, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: apisix
          # From 3.17 on, it sends its last log entries when it stops.
          image: docker.io/apache/apisix:3.18.0-debian
          envFrom:
            - configMapRef: { name: apisix-variables }
            # INGEST_TOKEN and, if Redis has one, REDIS_PASSWORD.
            - secretRef: { name: apisix }
          ports:
            - { name: http, containerPort: 9080 }
            - { name: status, containerPort: 7085 }
          readinessProbe: { httpGet: { path: /status/ready, port: status }, periodSeconds: 2 }
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: files, mountPath: /usr/local/apisix/conf/config.yaml, subPath: config.yaml }
            - { name: files, mountPath: /usr/local/apisix/conf/apisix.yaml, subPath: apisix.yaml }
      volumes:
        - { name: files, configMap: { name: apisix } }
---
apiVersion: v1
kind: Service
metadata: { name: apisix, namespace: gateway }
spec:
  selector: { app: apisix }
  ports: [{ name: http, port: 9080 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: apisix, namespace: gateway }
spec:
  podSelector: { matchLabels: { app: apisix } }
  policyTypes: [Ingress]
  ingress:
    - { from: [{ podSelector: { matchLabels: { app: traefik } } }], ports: [{ port: 9080 }] }
