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
kafka:
  enabled: true
  # A tenant's triggers may use only the topics whose names begin with its namespace and a dot.
  brokers: kafka.data.svc.cluster.local:9092
tenancy:
  egress:
    allow:
      # This lets tenants' functions be Kafka's clients too. Only Kafka's own ACLs then keep them from each other's topics.
      - to:
          - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: data } }
            podSelector: { matchLabels: { app.kubernetes.io/name: kafka } }
        ports: [{ port: 9092 }]
