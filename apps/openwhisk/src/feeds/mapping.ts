// A feed is a TimeTrigger or a queue trigger. It calls a small relay, which has this service fire the trigger's rules.
import type { KubeObject, MessageQueueTrigger, Secret, TimeTrigger } from '@isomer/api';
import { ACTION_VARIABLES, type Feeds } from '@isomer/protocol/openwhisk';
import { adaptedFunction, codePackage, fromSecret } from '../entities/action-function.ts';
import { DEFAULT_LIMITS } from '../entities/entity.ts';
import { ENTITY_ANNOTATIONS } from '../entities/mapping.ts';
import { hashedName, SYSTEM_NAMESPACE } from '../entities/names.ts';
import { encodeData } from '../entities/secret-data.ts';
import { FEED_ACTIONS, type FeedKind, type Source, sourceOf } from './sources.ts';

export type { FeedKind };

/** On every resource of a feed. */
export const FEED_LABEL = 'isomer.dev/openwhisk-feed';
export const FEED_PATH = '/api/v1/feeds';
export const FEED_TOKEN_HEADER = 'x-feed-token';

const RELAY = `// Hands a tick or a message to the OpenWhisk API, which fires the trigger's rules.
async function main(payload) {
  const { __OW_API_HOST, FEED_PATH, FEED_TOKEN, TRACEPARENT, TRACESTATE } = process.env;
  const headers = { 'content-type': 'application/json', '${FEED_TOKEN_HEADER}': FEED_TOKEN };
  if (TRACEPARENT) headers.traceparent = TRACEPARENT;
  if (TRACESTATE) headers.tracestate = TRACESTATE;
  const response = await fetch(__OW_API_HOST + FEED_PATH, { method: 'POST', headers, body: JSON.stringify(payload) });
  const text = await response.text();
  return response.ok ? {} : { error: \`The trigger was not fired (\${response.status}): \${text}\` };
}
`;

export interface FeedRequest {
  trigger: string;
  kind: FeedKind;
  /** As the feed action takes them. */
  parameters: Record<string, unknown>;
}

export const feedName = (trigger: string) => `owf-${hashedName(trigger)}`;

/** `feed` is a fully qualified action, such as `/whisk.system/alarms/alarm`. */
export function feedKindOf(feed: string): FeedKind | undefined {
  const name = feed.replace(/^\//, '');
  return FEED_ACTIONS.find((action) => name === `${SYSTEM_NAMESPACE}/${action.pkg}/${action.kind}`)?.kind;
}

function eventTrigger(source: Source, metadata: KubeObject['metadata']): TimeTrigger | MessageQueueTrigger {
  const common = { apiVersion: 'fission.io/v1', metadata } as const;
  const functionref = { type: 'name', name: metadata.name } as const;
  if (source.type === 'timer') return { ...common, kind: 'TimeTrigger', spec: { cron: source.cron, functionref } };
  const connection = {
    bootstrapServers: source.brokers.join(','),
    ...(source.login && { tls: 'enable', sasl: 'plain' }),
  };
  const spec = { mqtkind: 'fission', messageQueueType: 'kafka', topic: source.topic, maxRetries: 6, functionref };
  return {
    ...common,
    kind: 'MessageQueueTrigger',
    spec: { ...spec, metadata: connection, ...(source.login && { secret: metadata.name }) },
  };
}

/**
 * In the order in which to write them. They need the `node` Environment. Throws a `WhiskError` that says which
 * parameter is wrong. `token` is a secret that lets the relay fire this one trigger.
 */
export function feedResources(
  { trigger, kind, parameters }: FeedRequest,
  { namespace, token, now }: { namespace: string; token: string; now: number },
): KubeObject[] {
  const name = feedName(trigger);
  const source = sourceOf(kind, parameters, now);
  const metadata = {
    name,
    namespace,
    labels: { [FEED_LABEL]: kind },
    annotations: { [ENTITY_ANNOTATIONS.name]: trigger },
  };
  const feeds: Feeds =
    source.type === 'timer'
      ? { [`timer:${name}`]: { parameters: source.payload } }
      : { [`topic:${source.topic}`]: source.format };
  const data = encodeData({
    token,
    parameters: JSON.stringify(parameters),
    feeds: JSON.stringify(feeds),
    ...(source.type === 'timer' ? { window: JSON.stringify(source.window) } : source.login),
  });
  const secret: Secret = { apiVersion: 'v1', kind: 'Secret', metadata, data };
  const placed = { metadata, language: 'node' } as const;
  const relay = adaptedFunction(placed, {
    packageName: name,
    description: { name: `/${SYSTEM_NAMESPACE}/${kind}` },
    limits: { ...DEFAULT_LIMITS, memory: 128, concurrency: 16 },
    variables: [
      { name: 'FEED_PATH', value: `${FEED_PATH}/${namespace}/${name}` },
      fromSecret('FEED_TOKEN', name, 'token'),
      fromSecret(ACTION_VARIABLES.feeds, name, 'feeds'),
    ],
  });
  const code = codePackage(placed, { type: 'literal', literal: Buffer.from(RELAY).toString('base64') });
  return [secret, code, relay, eventTrigger(source, metadata)];
}
