import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { NAMESPACES, pathsIn } from '../support/objects.ts';
import { Fixtures } from '../support/server.ts';

/**
 * The server under test, with a new namespace for each test. It is ours, unless ISOMER_CONFORMANCE_KUBECONFIG names
 * an administrator's kubeconfig for a cluster that has the Fission CRDs.
 */
export function useTarget() {
  const fixtures = new Fixtures();
  const target = {};
  beforeAll(async () => {
    const file = process.env.ISOMER_CONFORMANCE_KUBECONFIG;
    target.api = file ? fixtures.client(readFileSync(file, 'utf8')) : (await fixtures.server()).api;
  });
  beforeEach(async () => {
    const { name } = (await target.api.create(NAMESPACES, { metadata: { generateName: 'conformance-' } })).metadata;
    fixtures.defer(() => target.api.send('DELETE', `${NAMESPACES}/${name}`));
    Object.assign(target, pathsIn(name));
  });
  afterAll(() => fixtures.dispose());
  return target;
}
