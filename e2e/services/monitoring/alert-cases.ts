// For each alert: series under which it fires after an hour, the labels that it then has, and series under which it
// stays quiet. A value is promtool's `START+STEP` for each minute, or a whole expanding notation.
const FN = { function_namespace: 'shop', function_name: 'cart' };
const fn = 'function_namespace="shop",function_name="cart"';
const A = 'job="isomer-router",instance="a"';
const B = 'job="isomer-router",instance="b"';
const AT_A = { job: 'isomer-router', instance: 'a' };
const pool = '{function_namespace="shop",environment="node"}';
const trigger = 'trigger_namespace="shop",trigger_name="orders"';
const TRIGGER = { trigger_namespace: 'shop', trigger_name: 'orders' };
/** Bad only in the last three minutes. */
const lately = (good, bad) => `${good}+0x57 ${bad}+0x2`;

const calls = (good, bad) => ({
  [`fission_function_calls_total{${fn},code="200"}`]: `0+${good}`,
  [`fission_function_calls_total{${fn},code="500"}`]: `0+${bad}`,
});
const requests = (job, code) => ({
  [`rest_client_requests_total{job="${job}",code="200"}`]: '0+10',
  [`rest_client_requests_total{job="${job}",code="${code}"}`]: '0+10',
});
const cpu = (secondsAMinute) => ({ [`process_cpu_seconds_total{${A}}`]: `0+${secondsAMinute}` });
const room = { [`isomer_router_waiting_limit{${A}}`]: '100+0' };
const failures = (reason, count) => ({
  ...calls(1000, 0),
  [`fission_invocation_failures_total{reason="${reason}"}`]: `0+${count}`,
});
const waits = (seconds) => ({ ...calls(60, 0), [`isomer_router_queue_wait_seconds_sum{${fn}}`]: `0+${seconds}` });
const spares = (size, ready) => ({ [`isomer_pool_size${pool}`]: `${size}+0`, [`isomer_pool_ready${pool}`]: ready });
const instances = (count) => ({
  [`isomer_function_instances{${fn}}`]: `${count}+0`,
  isomer_executor_instances_limit: '100+0',
});
/** The same from two replicas. */
const twice = (name, labels, values) =>
  Object.fromEntries([A, B].map((replica) => [`${name}{${[replica, labels].filter(Boolean)}}`, values]));
const quota = (name, usedByEach) => ({
  ...twice('isomer_tenant_quota_used', `function_namespace="shop",quota="${name}"`, `${usedByEach}+0`),
  ...twice('isomer_tenant_quota_limit', `function_namespace="shop",quota="${name}"`, '100+0'),
});
const lag = (values) => twice('fission_mqt_message_lag', `${trigger},partition="0"`, values);
const lateness = (withinAMinute) => ({
  'isomer_event_lateness_seconds_bucket{kind="timer",le="60"}': `0+${withinAMinute}`,
  'isomer_event_lateness_seconds_bucket{kind="timer",le="300"}': '0+100',
  'isomer_event_lateness_seconds_bucket{kind="timer",le="+Inf"}': '0+100',
});
const runs = (good, bad) => ({
  'fission_workflow_runs_total{function_namespace="shop",workflow="order",phase="Succeeded"}': `0+${good}`,
  'fission_workflow_runs_total{function_namespace="shop",workflow="order",phase="Failed"}': `0+${bad}`,
});
/** Of one gauge. */
const level = (series, good, bad, labels = {}) => ({
  fires: [{ [series]: `${bad}+0` }],
  labels,
  quiet: [{ [series]: `${good}+0` }, { [series]: lately(good, bad) }],
});
const presence = (series) => ({
  fires: [{ [series]: '1+0x30' }],
  quiet: [{ [series]: '1+0' }, { [series]: '1+0x57 stale' }],
});

export const ALERT_CASES = {
  IsomerProcessDown: {
    fires: [{ [`up{${A}}`]: '0+0' }],
    labels: AT_A,
    quiet: [{ [`up{${A}}`]: lately(1, 0) }, { 'up{job="isomeric"}': '0+0' }],
  },
  IsomerNoRouter: presence('fission_router_routes'),
  IsomerNoExecutor: presence('isomer_executor_instances_limit'),
  IsomerApiServerErrors: {
    fires: [requests('fission/isomer', '503'), requests('fission/isomer', '<error>')],
    labels: { job: 'fission/isomer' },
    quiet: [requests('isomer', '409'), requests('kubelet', '503')],
  },
  IsomerStateStoreDown: level(`isomer_statestore_up{${A}}`, 1, 0, AT_A),
  IsomerRouterUnlinked: level(`isomer_router_executor_linked{${A}}`, 1, 0, AT_A),
  IsomerRouterSaturated: { fires: [{ ...cpu(58), ...room }], labels: AT_A, quiet: [{ ...cpu(50), ...room }, cpu(58)] },
  IsomerWaitingRoomNearlyFull: {
    fires: [{ ...room, [`isomer_router_calls_waiting{${A},${fn}}`]: '90+0' }],
    labels: { instance: 'a' },
    quiet: [{ ...room, [`isomer_router_calls_waiting{${A},${fn}}`]: '70+0' }],
  },
  IsomerPlatformFailsCalls: {
    fires: [failures('executor_unavailable', 20)],
    quiet: [failures('executor_unavailable', 5), failures('function_timeout', 500)],
  },
  IsomerFunctionFailing: { fires: [calls(90, 10)], labels: FN, quiet: [calls(99, 1), calls(1, 1)] },
  IsomerCallsWaitLong: { fires: [waits(90)], labels: FN, quiet: [waits(30)] },
  IsomerColdStartsFailing: {
    fires: [{ [`fission_function_cold_start_errors_total{${fn}}`]: '0+1' }],
    labels: FN,
    quiet: [{ [`fission_function_cold_start_errors_total{${fn}}`]: '0+0x51 3+0x9' }],
  },
  IsomerPoolEmpty: {
    fires: [spares(3, '0+0')],
    labels: { function_namespace: 'shop', environment: 'node' },
    quiet: [spares(3, lately(1, 0)), spares(0, '0+0')],
  },
  IsomerInstancesNearLimit: { fires: [instances(95)], quiet: [instances(85)] },
  IsomerQuotaNearlyUsed: {
    fires: [quota('concurrentCalls', 45)],
    labels: { function_namespace: 'shop', quota: 'concurrentCalls' },
    quiet: [quota('concurrentCalls', 40), quota('memoryPerFunction', 100)],
  },
  IsomerQuotasNotShared: {
    fires: [{ [`isomer_router_quotas_shared{${A}}`]: '1+0x20 0+0x40' }],
    labels: AT_A,
    quiet: [{ [`isomer_router_quotas_shared{${A}}`]: '0+0' }, { [`isomer_router_quotas_shared{${A}}`]: lately(1, 0) }],
  },
  IsomerBillingLagging: level('isomer_spool_oldest_seconds{spool="router"}', 2, 400, { spool: 'router' }),
  IsomerSpoolFull: {
    fires: [{ [`isomer_spool_full{${A}}`]: lately(0, 1) }],
    labels: AT_A,
    quiet: [{ [`isomer_spool_full{${A}}`]: '0+0' }],
  },
  IsomerUsageMissing: {
    fires: [
      { isomer_billing_missing_batches: '2+0' },
      { 'isomer_spool_dropped_records_total{kind="call"}': '0+0x30 7+0x30' },
    ],
    quiet: [
      { isomer_billing_missing_batches: lately(0, 2) },
      { 'isomer_spool_dropped_records_total{kind="logs"}': '0+1' },
    ],
  },
  IsomerBillingTaskFailing: level('isomer_billing_chore_failing{chore="closing"}', 0, 1, { chore: 'closing' }),
  IsomerAsyncBacklog: {
    fires: [twice('fission_async_oldest_age_seconds', '', '400+0')],
    quiet: [twice('fission_async_oldest_age_seconds', '', '200+0')],
  },
  IsomerNewDeadLetters: {
    fires: [{ isomer_async_dead_letters: lately(4, 5) }],
    // A router that has just joined brings no news.
    quiet: [{ [`isomer_async_dead_letters{${A}}`]: '4+0', [`isomer_async_dead_letters{${B}}`]: '_x50 4+0x10' }],
  },
  IsomerTriggerBlocked: level(`fission_mqt_blocked{${trigger},reason="FunctionNotFound"}`, 0, 1, {
    ...TRIGGER,
    reason: 'FunctionNotFound',
  }),
  IsomerTriggerFallingBehind: { fires: [lag('0+100')], labels: TRIGGER, quiet: [lag('9000-100x60'), lag('600+5')] },
  IsomerTicksLate: { fires: [lateness(50)], labels: { kind: 'timer' }, quiet: [lateness(99)] },
  IsomerWorkflowFailing: {
    fires: [runs(1, 1)],
    labels: { function_namespace: 'shop', workflow: 'order' },
    quiet: [runs(9, 1), runs(0, 0.1)],
  },
};
