import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { functions, packages } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { publish } from '@isomer/releases';
import { silentLogger } from '@isomer/service';

export const literal = (code) => ({ literal: btoa(code) });

export async function openApi(stack) {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-release-controller-'));
  stack.defer(() => rm(directory, { recursive: true }));
  const api = stack.adopt(await startEmbeddedApi({ directory, log: silentLogger }), (open) => open.close());
  return stack.adopt(createClient({ server: api.url, ca: api.ca, token: api.token }), (open) => open.close());
}

export const setCode = (client, ref, code) => client.patch(packages, ref, { spec: { deployment: literal(code) } });

/** A function with this many versions. */
export async function addFunction(client, name, versions = 0, more = {}) {
  const ref = { namespace: 'default', name };
  const environment = { namespace: 'default', name: 'node' };
  await client.create(packages, { metadata: ref, spec: { environment, deployment: literal('0') } });
  const spec = { environment, package: { packageref: ref }, InvokeStrategy: {}, ...more };
  await client.create(functions, { metadata: ref, spec });
  for (let n = 1; n <= versions; n++) await setCode(client, ref, String(n)).then(() => publish(client, ref));
  return ref;
}
