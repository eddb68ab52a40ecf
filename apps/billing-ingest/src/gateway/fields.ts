import { isRecord } from '@isomer/api';

/**
 * The allow-list: all that is ever read of an entry. Each field goes by its own name and by those listed, of which the
 * first are nginx's variables. A dot leads into a nested object.
 */
const OTHER_NAMES = {
  id: ['request_id'],
  start: ['start_time'],
  end: ['msec', 'time_iso8601', '@timestamp', 'timestamp', 'time'],
  total_s: ['request_time'],
  total_ms: ['latency'],
  up_s: ['upstream_response_time'],
  up_ms: ['upstream_latency'],
  up_status: ['upstream_status'],
  upstream: ['upstream_addr'],
  status: ['response.status'],
  path: ['uri', 'request_uri', 'request.uri'],
  raw_path: ['real_request_uri'],
  host: ['http_host', 'request.headers.host'],
  bytes_in: ['request_length', 'request.size'],
  bytes_out: ['bytes_sent', 'response.size'],
  call_id: ['upstream_http_x_isomer_call_id', 'sent_http_x_isomer_call_id', 'response.headers.x-isomer-call-id'],
  component: [
    'upstream_http_x_fission_component',
    'sent_http_x_fission_component',
    'response.headers.x-fission-component',
  ],
  // Without `call_id` beside it every call would look refused, so no variable's name sets it by chance.
  router_answered: [],
  route_id: [],
  server: ['hostname', 'server.hostname'],
  client_ip: ['remote_addr'],
} satisfies Record<string, string[]>;

export type FieldName = keyof typeof OTHER_NAMES;
export const FIELD_NAMES = Object.keys(OTHER_NAMES) as FieldName[];
export const isFieldName = (name: string): name is FieldName => Object.hasOwn(OTHER_NAMES, name);

export type Fields = Record<FieldName, string | number | undefined>;

/** Of a repeated header the last, since a proxy adds its own after those that it passes on. nginx writes `-` for unset. */
function scalar(given: unknown): string | number | undefined {
  const value = Array.isArray(given) ? given.at(-1) : given;
  return typeof value === 'number' || (typeof value === 'string' && value !== '' && value !== '-') ? value : undefined;
}

/** A key of an entry, or of an object within it. */
interface Key {
  /** What its value sets. Of several keys for one field, the lowest rank wins, whatever their order in the entry. */
  sets: { index: number; rank: number }[];
  below: Map<string, Key> | undefined;
}

const NO_RANK = 2 ** 30 - 1;

function keyAt(keys: Map<string, Key>, [name = '', ...rest]: string[]): Key {
  const key = keys.get(name) ?? { sets: [], below: undefined };
  keys.set(name, key);
  if (rest.length === 0) return key;
  key.below ??= new Map();
  return keyAt(key.below, rest);
}

/** In the order of FIELD_NAMES. A literal is filled many times faster than an object whose keys are computed. */
function named(values: Fields[FieldName][]): Fields {
  let at = 0;
  return {
    id: values[at++],
    start: values[at++],
    end: values[at++],
    total_s: values[at++],
    total_ms: values[at++],
    up_s: values[at++],
    up_ms: values[at++],
    up_status: values[at++],
    upstream: values[at++],
    status: values[at++],
    path: values[at++],
    raw_path: values[at++],
    host: values[at++],
    bytes_in: values[at++],
    bytes_out: values[at++],
    call_id: values[at++],
    component: values[at++],
    router_answered: values[at++],
    route_id: values[at++],
    server: values[at++],
    client_ip: values[at++],
  };
}

/** `mappings` are `FIELD=KEY`. A key that is mapped loses its usual meaning. */
export function createFieldPicker(mappings: readonly string[]): (entry: Record<string, unknown>) => Fields {
  const mapped = mappings.map((pair) => pair.split('=') as [FieldName, string]);
  const usual = FIELD_NAMES.flatMap((field) => [field, ...OTHER_NAMES[field]].map((key) => [field, key] as const));
  const pairs = [...mapped, ...usual.filter(([, key]) => !mapped.some(([, taken]) => taken === key))];
  const topKeys = new Map<string, Key>();
  for (const [rank, [field, key]] of pairs.entries()) {
    const set = { index: FIELD_NAMES.indexOf(field), rank };
    keyAt(topKeys, key.split('.')).sets.push(set);
    if (key.includes('.')) keyAt(topKeys, [key]).sets.push(set);
  }
  const values = FIELD_NAMES.map((): Fields[FieldName] => undefined);
  const ranks = FIELD_NAMES.map(() => NO_RANK);

  function visit(object: Record<string, unknown>, keys: Map<string, Key>): void {
    for (const name in object) {
      const key = keys.get(name);
      if (!key) continue;
      const found = object[name];
      if (key.below && isRecord(found)) visit(found, key.below);
      const value = scalar(found);
      if (value === undefined) continue;
      for (const { index, rank } of key.sets) {
        if (rank > (ranks[index] as number)) continue;
        values[index] = value;
        ranks[index] = rank;
      }
    }
  }

  return (entry) => {
    for (let index = 0; index < values.length; index++) {
      values[index] = undefined;
      ranks[index] = NO_RANK;
    }
    visit(entry, topKeys);
    return named(values);
  };
}
