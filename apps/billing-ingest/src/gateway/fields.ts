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

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Of a repeated header the last, since a proxy adds its own after those that it passes on. nginx writes `-` for unset. */
function scalar(given: unknown): string | number | undefined {
  const value = Array.isArray(given) ? given.at(-1) : given;
  return typeof value === 'number' || (typeof value === 'string' && value !== '' && value !== '-') ? value : undefined;
}

interface Source {
  field: FieldName;
  /** The keys below the top one. */
  below: string[];
  /** Of several keys for one field, the lowest wins, whatever their order in the entry. */
  rank: number;
}

const NO_FIELDS = Object.fromEntries(FIELD_NAMES.map((name) => [name, undefined])) as Fields;

/** `mappings` are `FIELD=KEY`. A key that is mapped loses its usual meaning. */
export function createFieldPicker(mappings: readonly string[]): (entry: Record<string, unknown>) => Fields {
  const mapped = mappings.map((pair) => pair.split('=') as [FieldName, string]);
  const usual = FIELD_NAMES.flatMap((field) => [field, ...OTHER_NAMES[field]].map((key) => [field, key] as const));
  const pairs = [...mapped, ...usual.filter(([, key]) => !mapped.some(([, taken]) => taken === key))];
  const byTopKey = new Map<string, Source[]>();
  const add = (top: string, source: Source) => byTopKey.set(top, [...(byTopKey.get(top) ?? []), source]);
  for (const [rank, [field, key]] of pairs.entries()) {
    const [top = '', ...below] = key.split('.');
    add(top, { field, below, rank });
    if (below.length > 0) add(key, { field, below: [], rank });
  }

  return (entry) => {
    const fields = { ...NO_FIELDS };
    const ranks = { ...NO_FIELDS };
    for (const top in entry) {
      for (const { field, below, rank } of byTopKey.get(top) ?? []) {
        let found = entry[top];
        for (const key of below) found = isObject(found) ? found[key] : undefined;
        const value = scalar(found);
        if (value === undefined || Number(ranks[field]) < rank) continue;
        fields[field] = value;
        ranks[field] = rank;
      }
    }
    return fields;
  };
}
