# APISIX's config.yaml.
deployment:
  role: data_plane
  role_data_plane:
    config_provider: yaml
apisix:
  node_listen: [9080]
  enable_ipv6: false
  enable_control: false
  status: { ip: 0.0.0.0, port: 7085 }
  # Traefik says who called, and by which scheme. The NetworkPolicy lets no other pod in.
  trusted_addresses: [10.0.0.0/8, 100.64.0.0/10, 172.16.0.0/12, 192.168.0.0/16]
nginx_config:
  # By default there is one for each of the node's cores, and each has a backlog of log entries.
  worker_processes: 2
  worker_shutdown_timeout: 100s
  http:
    # Otherwise all callers would share Traefik's rate limit.
    real_ip_header: X-Real-IP
    real_ip_from: [10.0.0.0/8, 100.64.0.0/10, 172.16.0.0/12, 192.168.0.0/16]
