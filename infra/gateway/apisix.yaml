# APISIX's rules, in its standalone mode. gateway.env has the variables. See docs/provider.md.
plugin_metadata:
  - id: http-logger
    # For each worker. While billing-ingest is down, entries past this are lost.
    max_pending_entries: 200000
    # No header of the caller's is in it. The default entry would send their credentials along.
    log_format:
      id: $request_id
      end: $msec
      total_s: $request_time
      path: $uri
      host: $host
      status: $status
      up_s: $upstream_response_time
      up_status: $upstream_status
      bytes_in: $request_length
      bytes_out: $bytes_sent
      call_id: $upstream_http_x_isomer_call_id
      component: $upstream_http_x_fission_component
      router_answered: $upstream_http_x_fission_request_id

routes:
  - id: functions
    uris: ["/fission-function/*", "/v1/*"]
    enable_websocket: true
    upstream:
      type: roundrobin
      # The public listener. The internal one also has private functions, dead letters and topics.
      nodes: { "${{ROUTER}}": 1 }
      # A second try could run the function twice, under one log entry.
      retries: 0
      # Tenants' hosts decide whose functions a call may reach.
      pass_host: pass
      # The router ends a call at its function's time limit. These must not come first.
      timeout: { connect: 5, send: 900, read: 900 }
    plugins:
      # With this plugin, APISIX forwards the normalised path that it logs. Without it, /a/f/../../b/f could run one
      # function and be logged as another.
      proxy-rewrite:
        headers: { remove: ["${{REMOVED_HEADER}}"] }
      proxy-buffering:
        disable_proxy_buffering: ${{STREAMING}}
      limit-count:
        count: ${{CALLS_PER_MINUTE}}
        time_window: 60
        key: remote_addr
        rejected_code: 429
        rejected_msg: Too many calls from this address. Try again after X-RateLimit-Reset seconds.
        policy: redis
        redis_host: "${{REDIS_HOST}}"
        redis_port: ${{REDIS_PORT}}
        redis_password: "${{REDIS_PASSWORD:=}}"
        # While Redis is down, calls go through uncounted, each after at most this many milliseconds.
        redis_timeout: 200
        allow_degradation: true
      http-logger:
        uri: "${{INGEST_URL}}"
        auth_header: "Bearer ${{INGEST_TOKEN}}"
        concat_method: new_line
        timeout: 30
        buffer_duration: 10
        # An hour. A batch that arrives twice is stored once.
        max_retry_count: 360
        retry_delay: 10
  # These are longer than /v1/*, so they win. There is no logger: the routers meter the actions that they run.
  - id: openwhisk
    uris: ["/api/v1", "/api/v1/*", "/v1/namespaces", "/v1/namespaces/*", "/v1/web/*"]
    upstream:
      type: roundrobin
      nodes: { "${{OPENWHISK}}": 1 }
      retries: 0
      pass_host: pass
      # A blocking call is answered within 60 s.
      timeout: { connect: 5, send: 120, read: 120 }
    plugins:
      limit-count:
        count: ${{CALLS_PER_MINUTE}}
        time_window: 60
        key: remote_addr
        rejected_code: 429
        rejected_msg: Too many calls from this address. Try again after X-RateLimit-Reset seconds.
        policy: redis
        redis_host: "${{REDIS_HOST}}"
        redis_port: ${{REDIS_PORT}}
        redis_password: "${{REDIS_PASSWORD:=}}"
        redis_timeout: 200
        allow_degradation: true
#END
