# An ordinary Prometheus rule file, which the chart also installs as a PrometheusRule.
# Names that other programs use too are taken only from jobs called isomer, isomer-SERVICE or NAMESPACE/isomer.
groups:
  - name: isomer-platform
    rules:
      - alert: IsomerProcessDown
        expr: up{job=~"(.*/)?isomer(-.*)?"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.job }} at {{ $labels.instance }}."
          action: Run `isomer check`. If the process is well, let Prometheus in with `networkPolicy.metricsFrom`.
      - alert: IsomerNoRouter
        expr: absent(fission_router_routes)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No router reports, so probably no call is served.
          action: Read the routers' logs. One that is starting waits for the API server.
      - alert: IsomerNoExecutor
        expr: absent(isomer_executor_instances_limit)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No executor leads, so only functions that have instances work.
          action: Read the executors' logs, and check that they can renew their Lease.
      - alert: IsomerApiServerErrors
        expr: |
          sum by (job) (rate(rest_client_requests_total{job=~"(.*/)?isomer(-.*)?",code=~"5..|429|<error>"}[5m]))
            / sum by (job) (rate(rest_client_requests_total{job=~"(.*/)?isomer(-.*)?"}[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of the requests of {{ $labels.job }} to Kubernetes fail."
          action: Check the API server and the way to it. Warm calls go on, but changes wait.
      - alert: IsomerStateStoreDown
        expr: isomer_statestore_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The router at {{ $labels.instance }} cannot reach the state store."
          action: Check PostgreSQL, its disk and its password. Asynchronous calls, state and workflows need it.

  - name: isomer-calls
    rules:
      - alert: IsomerRouterUnlinked
        expr: isomer_router_executor_linked == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The router at {{ $labels.instance }} has no link to the executor, so its cold calls fail."
          action: Check that it reaches the executor's port 8888, and that both have the same master key.
      - alert: IsomerRouterSaturated
        expr: |
          rate(process_cpu_seconds_total{job=~"(.*/)?isomer(-.*)?"}[5m]) > 0.9
            and on (job, instance) isomer_router_waiting_limit
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The router at {{ $labels.instance }} uses all of its one core."
          action: Raise `router.replicas`, or turn on `router.autoscaling`.
      - alert: IsomerWaitingRoomNearlyFull
        expr: sum by (instance) (isomer_router_calls_waiting) / sum by (instance) (isomer_router_waiting_limit) > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The router at {{ $labels.instance }} has little room for more waiting calls."
          action: Find the functions under "Longest waits" on the router's dashboard, and raise their `concurrency`.
      - alert: IsomerPlatformFailsCalls
        expr: |
          sum(rate(fission_invocation_failures_total{reason=~"executor_unavailable|connection_refused|dial_error|spool_full"}[5m]))
            / sum(rate(fission_function_calls_total[5m])) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of calls fail before they reach their function.
          action: Find the reason on the router's dashboard, and its message in the router's log.
      - alert: IsomerFunctionFailing
        expr: |
          sum by (function_namespace, function_name) (rate(fission_function_calls_total{code=~"5.."}[5m]))
            / (sum by (function_namespace, function_name) (rate(fission_function_calls_total[5m])) > 0.1) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the calls to {{ $labels.function_namespace }}/{{ $labels.function_name }} get 5xx."
          action: Read `isomer fn logs`. If a release began it, run `isomer fn rollback`.
      - alert: IsomerCallsWaitLong
        expr: |
          sum by (function_namespace, function_name) (rate(isomer_router_queue_wait_seconds_sum[5m]))
            / (sum by (function_namespace, function_name) (rate(fission_function_calls_total[5m])) > 0.1) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Calls to {{ $labels.function_namespace }}/{{ $labels.function_name }} wait over 1 s on average for a slot."
          action: Raise its `concurrency` or `requestsPerPod`, or its tenant's quota `instances`.

  - name: isomer-instances
    rules:
      - alert: IsomerColdStartsFailing
        expr: sum by (function_namespace, function_name) (increase(fission_function_cold_start_errors_total[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Instances of {{ $labels.function_namespace }}/{{ $labels.function_name }} keep failing to start."
          action: The Function's `Ready` condition gives the cause, and `isomer fn logs` the output.
      - alert: IsomerPoolEmpty
        expr: |
          sum by (function_namespace, environment) (isomer_pool_ready) == 0
            and sum by (function_namespace, environment) (isomer_pool_size) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Environment {{ $labels.function_namespace }}/{{ $labels.environment }} has no spare instance."
          action: Check that its image can be pulled and that nodes have room. If spares start but are taken, raise `poolsize`.
      - alert: IsomerInstancesNearLimit
        expr: sum(isomer_function_instances) / max(isomer_executor_instances_limit) > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Functions have over 90% of the instances that the platform allows.
          action: Raise `EXECUTOR_MAX_INSTANCES`, or lower the largest functions' `MinScale` and `retainPods`.

  - name: isomer-tenants
    rules:
      - alert: IsomerQuotaNearlyUsed
        expr: |
          sum by (function_namespace, quota) (isomer_tenant_quota_used{quota!="memoryPerFunction"})
            / (max by (function_namespace, quota) (isomer_tenant_quota_limit) > 0) >= 0.9
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.function_namespace }} uses 90% or more of its quota {{ $labels.quota }}."
          action: Tell the tenant, or raise the quota in its FissionTenant.
      - alert: IsomerQuotasNotShared
        # Without Redis it is always 0.
        expr: isomer_router_quotas_shared == 0 and on () max_over_time(isomer_router_quotas_shared[1d]) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The router at {{ $labels.instance }} has lost Redis, and allows each tenant its whole quota."
          action: Check Redis and `router.redis.url`. The router returns to it by itself.

  - name: isomer-billing
    rules:
      - alert: IsomerBillingLagging
        expr: max by (spool) (isomer_spool_oldest_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Usage has waited over 5 minutes in a spool of the {{ $labels.spool }}."
          action: Run `isomer billing status`, and check billing's database. Nothing is lost until a spool is full.
      - alert: IsomerSpoolFull
        expr: isomer_spool_full == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The spool at {{ $labels.instance }} is full, so calls are refused or go unbilled."
          action: Get billing to take batches again, or give the spool more room. Deleting the pod may lose its usage.
      - alert: IsomerUsageMissing
        expr: |
          max(isomer_billing_missing_batches) > 0
            or sum(increase(isomer_spool_dropped_records_total{kind!="logs"}[1h])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Some usage has not reached billing, so invoices may be too low.
          action: "`isomer billing status` lists the gaps. Look for a router that ended with usage in its spool."
      - alert: IsomerBillingTaskFailing
        expr: max by (chore) (isomer_billing_chore_failing) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Billing's task {{ $labels.chore }} keeps failing."
          action: "`isomer billing status` gives the error."

  - name: isomer-queues
    rules:
      - alert: IsomerAsyncBacklog
        expr: max(fission_async_oldest_age_seconds) > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: An asynchronous call has been due for over 5 minutes.
          action: Raise the `concurrency` of the function that is behind. The calls of a suspended tenant wait too.
      - alert: IsomerNewDeadLetters
        expr: max(isomer_async_dead_letters) > max(isomer_async_dead_letters offset 30m)
        labels: { severity: warning }
        annotations:
          summary: There are more dead letters than 30 minutes ago.
          action: See why with `isomer fn dlq list`, mend the function, and run `isomer fn dlq redrive`.
      - alert: IsomerTriggerBlocked
        expr: max by (trigger_namespace, trigger_name, reason) (fission_mqt_blocked) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Message trigger {{ $labels.trigger_namespace }}/{{ $labels.trigger_name }} is held up: {{ $labels.reason }}."
          action: The MessageQueueTrigger's conditions say what it waits for. Its messages stay in the topic meanwhile.
      - alert: IsomerTriggerFallingBehind
        expr: |
          sum by (trigger_namespace, trigger_name) (max by (trigger_namespace, trigger_name, partition) (fission_mqt_message_lag)) > 1000
            > sum by (trigger_namespace, trigger_name) (max by (trigger_namespace, trigger_name, partition) (fission_mqt_message_lag offset 10m))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over 1,000 messages wait for {{ $labels.trigger_namespace }}/{{ $labels.trigger_name }}, and the number grows."
          action: Make its function quicker, or give the topic more partitions and the function more `concurrency`.
      - alert: IsomerTicksLate
        expr: histogram_quantile(0.95, sum by (le, kind) (rate(isomer_event_lateness_seconds_bucket[10m]))) > 60
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Deliveries of {{ $labels.kind }} triggers begin over a minute late."
          action: Look for a function that takes longer than its schedule's period, and then at the event trigger's log.
      - alert: IsomerWorkflowFailing
        expr: |
          sum by (function_namespace, workflow) (increase(fission_workflow_runs_total{phase=~"Failed|TimedOut"}[30m]))
            / (sum by (function_namespace, workflow) (increase(fission_workflow_runs_total[30m])) >= 5) > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of the runs of {{ $labels.function_namespace }}/{{ $labels.workflow }} fail."
          action: Find the state under "Failing states" on the workflows' dashboard, and read a failed run's history.
