# For a Redis, a Kafka and a CouchDB that already run in the namespace "data". See docs/provider.md.
router:
  redis:
    # With the key "url", such as redis://:PASSWORD@redis.data.svc.cluster.local:6379.
    existingSecret: redis
billing:
  couchdb:
    url: http://couchdb.data.svc.cluster.local:5984
    database: isomer_billing
    # With the keys "username" and "password".
    existingSecret: couchdb
tenancy:
  egress:
    allow:
      # No trigger reads Kafka. This lets tenants' functions be its clients, and reach nothing else in that namespace.
      - to:
          - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: data } }
            podSelector: { matchLabels: { app.kubernetes.io/name: kafka } }
        ports: [{ port: 9092 }]
