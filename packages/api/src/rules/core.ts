import { isIPv4, isIPv6 } from 'node:net';
import { isDataKey, isDnsSubdomain } from '../names.ts';
import { type Problems, problem, quote } from '../problem.ts';
import type { ConfigMap, EndpointSlice, Namespace, Secret } from '../shapes/core.ts';
import { immutable, label } from './common.ts';

const MAX_DATA_BYTES = 1024 * 1024;

type Data = Record<string, string>;

export function namespaceRules({ metadata }: Namespace): Problems {
  return label('metadata.name', metadata.name);
}

export function normalizeSecret({ stringData = {}, data, ...secret }: Secret): Secret {
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(text).toString('base64')]);
  const merged: Data = { ...data, ...Object.fromEntries(encoded) };
  return { ...secret, type: secret.type || 'Opaque', ...(Object.keys(merged).length > 0 && { data: merged }) };
}

function* keyRules(field: string, data: Data): Problems {
  for (const key of Object.keys(data)) {
    if (isDataKey(key)) continue;
    yield problem(
      field,
      `the key ${quote(key)} must be a file name of letters, digits, "-", "_" and ".", such as "api-key"`,
    );
  }
}

function sizeOf(data: Data, encoding: 'utf8' | 'base64'): number {
  return Object.values(data).reduce((sum, value) => sum + Buffer.byteLength(value, encoding), 0);
}

function* sizeRule(bytes: number): Problems {
  if (bytes > MAX_DATA_BYTES)
    yield problem('data', `holds ${bytes} bytes, over the limit of ${MAX_DATA_BYTES}; split it into several objects`);
}

export function* secretRules(secret: Secret, previous: Secret | undefined): Problems {
  const { data = {} } = secret;
  yield* keyRules('data', data);
  yield* sizeRule(sizeOf(data, 'base64'));
  if (previous) yield* immutable('type', secret.type, previous.type || 'Opaque');
  if (!previous?.immutable) return;
  yield* immutable('immutable', secret.immutable, true);
  yield* immutable('data', data, previous.data ?? {});
}

export function* configMapRules(configMap: ConfigMap, previous: ConfigMap | undefined): Problems {
  const { data = {}, binaryData = {} } = configMap;
  yield* keyRules('data', data);
  yield* keyRules('binaryData', binaryData);
  yield* sizeRule(sizeOf(data, 'utf8') + sizeOf(binaryData, 'base64'));
  for (const key of Object.keys(binaryData)) {
    if (Object.hasOwn(data, key)) yield problem('binaryData', `the key ${quote(key)} is also in data; keep one`);
  }
  if (!previous?.immutable) return;
  yield* immutable('immutable', configMap.immutable, true);
  yield* immutable('data', data, previous.data ?? {});
  yield* immutable('binaryData', binaryData, previous.binaryData ?? {});
}

/** Unlike Kubernetes, this takes loopback addresses: they are where standalone's instances listen. */
export function* endpointSliceRules(
  { addressType, endpoints }: EndpointSlice,
  previous: EndpointSlice | undefined,
): Problems {
  if (previous) yield* immutable('addressType', addressType, previous.addressType);
  const isAddress = { IPv4: isIPv4, IPv6: isIPv6, FQDN: isDnsSubdomain }[addressType];
  for (const [index, { addresses }] of (endpoints ?? []).entries()) {
    if (!addresses.every(isAddress))
      yield problem(`endpoints[${index}].addresses`, `must all be ${addressType} addresses`);
  }
}
