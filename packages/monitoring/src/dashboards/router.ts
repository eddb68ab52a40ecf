import { type Dashboard, graph, stat } from '../grafana.ts';
import {
  BY_FUNCTION,
  FUNCTION_LEGEND,
  JOB,
  max,
  min,
  percentiles,
  quantile,
  rate,
  select,
  sum,
  top,
} from '../promql.ts';

const of = (name: string, ...matchers: string[]) => select(name, 'instance=~"$router"', ...matchers);
const http = (name: string) => of(name, JOB, 'server="router"');
const routes = of('fission_router_routes', 'listener="public"');
const waiting = of('isomer_router_calls_waiting');
const [hits, misses] = ['hits', 'misses'].map((kind) => rate(of(`fission_router_endpointcache_${kind}_total`)));
/** Every service has the process's families. */
const ofRouters = (expression: string) => `${expression} and on (instance) ${of('isomer_router_waiting_limit')}`;

export const router: Dashboard = {
  name: 'router',
  title: 'Router',
  description: 'What the routers take in, what waits in them, and how hard they work.',
  variables: [{ name: 'router', series: 'fission_router_routes', label: 'instance' }],
  rows: {
    Traffic: [
      [
        stat('Routers', 'short', 'Those that Prometheus scrapes.', `count(${of('isomer_router_waiting_limit')})`),
        stat('Routes', 'short', 'HTTP triggers being served.', max(routes)),
        stat(
          'Warm calls',
          'percentunit',
          'The share whose function already had an instance.',
          `${hits} / (${hits} + ${misses} > 0)`,
        ),
        stat(
          'Linked to the executor',
          'bool_yes_no',
          'A router without its link serves only warm calls.',
          min(of('isomer_router_executor_linked')),
          { below: 1 },
        ),
      ],
      [
        graph('Requests by status', 'reqps', 'On the public listener, with those that match no route.', {
          '{{code}}': rate(http('http_requests_total'), 'code'),
        }),
        graph(
          'Time to answer',
          's',
          'On the public listener, until the last byte.',
          percentiles(http('http_requests_duration_seconds')),
        ),
      ],
      [
        graph('Busiest routes', 'reqps', 'The ten with the most requests.', {
          '{{path}}': top(rate(http('http_requests_total'), 'path')),
        }),
        graph('Calls that the platform failed', 'reqps', 'By the reason in the answer.', {
          '{{component}}: {{reason}}': rate(of('fission_invocation_failures_total'), 'component, reason'),
        }),
      ],
    ],
    Queues: [
      [
        graph('Calls in hand', 'short', 'Of all functions.', {
          running: sum(of('isomer_router_calls_running')),
          waiting: sum(waiting),
        }),
        graph(
          'Waiting room',
          'percentunit',
          'The share of ROUTER_MAX_WAITING in use. When it is full, calls get 429.',
          { '{{instance}}': `${sum(waiting, 'instance')} / ${sum(of('isomer_router_waiting_limit'), 'instance')}` },
        ),
        graph('Longest waits', 's', 'The ten functions with the highest p95, of calls that had to wait.', {
          [FUNCTION_LEGEND]: top(quantile(0.95, of('isomer_router_queue_wait_seconds'), BY_FUNCTION)),
        }),
      ],
    ],
    Processes: [
      [
        graph('Calls by router', 'reqps', 'Uneven lines mean that clients hold few connections.', {
          '{{instance}}': rate(of('fission_function_calls_total'), 'instance'),
        }),
        graph('CPU', 'percentunit', 'Of one core, which is about all that a router can use.', {
          '{{instance}}': ofRouters(rate(of('process_cpu_seconds_total', JOB), 'instance')),
        }),
        graph('Memory', 'bytes', 'Resident.', {
          '{{instance}}': ofRouters(sum(of('process_resident_memory_bytes', JOB), 'instance')),
        }),
      ],
    ],
  },
};
