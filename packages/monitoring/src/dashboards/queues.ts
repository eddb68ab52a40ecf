import { type Dashboard, graph, stat } from '../grafana.ts';
import { max, NAMESPACE, percentiles, perMinute, quantile, rate, select, sum, top } from '../promql.ts';

const of = (name: string) => select(name, 'trigger_namespace=~"$namespace"');
const BY_TRIGGER = 'trigger_namespace, trigger_name';
const LEGEND = '{{trigger_namespace}}/{{trigger_name}}';
const lag = sum(max(of('fission_mqt_message_lag'), `${BY_TRIGGER}, partition`), BY_TRIGGER);
const [depth, oldest] = [max('fission_async_queue_depth'), max('fission_async_oldest_age_seconds')];
const dead = max('isomer_async_dead_letters');

export const queues: Dashboard = {
  name: 'queues',
  title: 'Queues and triggers',
  description: 'Asynchronous calls, message triggers, and time and watch triggers.',
  variables: [{ name: 'namespace', series: 'fission_function_calls_total', label: 'function_namespace' }],
  rows: {
    'Asynchronous calls (all namespaces)': [
      [
        stat('Queued', 'short', 'Calls that are queued or running.', depth),
        stat('Most overdue', 's', 'How long the oldest call that is due has been so.', oldest, { above: 300 }),
        stat('Dead letters', 'short', '`isomer fn dlq list` shows them.', dead, { above: 1 }),
      ],
      [
        graph('Requests', 'cps', 'Accepted, or why they were refused.', {
          '{{outcome}}': rate('isomer_async_requests_total', 'outcome'),
        }),
        graph('Deliveries', 'cps', 'By how they ended.', {
          '{{condition}}': rate('fission_async_deliveries_total', 'condition'),
          retries: rate('fission_async_retries_total'),
          'dead letters': rate('fission_async_dlq_total'),
        }),
      ],
      [
        graph('Depth', 'short', 'What the state store holds.', {
          queued: depth,
          'dead letters': dead,
          'for {{mqType}} topics': max('fission_eventing_egress_queue_depth', 'mqType'),
        }),
        graph(
          'Wait',
          's',
          'From when a call was accepted until its first delivery began.',
          percentiles('isomer_async_wait_seconds'),
        ),
      ],
    ],
    'Message triggers': [
      [
        graph('Messages settled', 'cps', 'The ten busiest triggers.', {
          [LEGEND]: top(rate(of('fission_mqt_messages_processed_total'), BY_TRIGGER)),
        }),
        graph('Messages failed', 'cps', 'Those that went to the error topic or the dead letters.', {
          [LEGEND]: top(rate(of('fission_mqt_messages_failed_total'), BY_TRIGGER)),
        }),
      ],
      [
        graph('Lag', 'short', 'The ten triggers with the most messages waiting.', { [LEGEND]: top(lag) }),
        graph('Triggers held up', 'short', "By the reason in the trigger's condition.", {
          '{{reason}}': `count by (reason) (${max(of('fission_mqt_blocked'), `${BY_TRIGGER}, reason`)})`,
        }),
      ],
    ],
    'Time and watch triggers': [
      [
        graph('Deliveries', 'cpm', 'Ticks and changes whose tries have ended.', {
          '{{kind}} {{outcome}}': perMinute(select('isomer_event_deliveries_total', NAMESPACE), 'kind, outcome'),
        }),
        graph('Lateness, p95', 's', 'From when a tick was due to its first attempt, in all namespaces.', {
          '{{kind}}': quantile(0.95, 'isomer_event_lateness_seconds', 'kind'),
        }),
        graph('Missed ticks', 'cpm', 'Those that a policy left out, in all namespaces.', {
          missed: perMinute('isomer_event_missed_ticks_total'),
        }),
      ],
    ],
  },
};
