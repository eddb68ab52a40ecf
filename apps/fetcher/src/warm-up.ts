import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { signRequest } from '@isomer/hmac-auth';
import { CLAIM_PATH, type Claim, type ClaimSecrets, seal } from '@isomer/protocol/fetcher';
import { readStart } from '@isomer/service/reply';
import { fs, http } from './builtins.ts';
import { Pod } from './pod.ts';
import { serve } from './server.ts';
import { foldersUnder, type Settings } from './settings.ts';

const HOST = '127.0.0.1';
const SAMPLES = {
  file: 'd2FybQ==',
  /** With one deflated file in it. */
  zip: 'UEsDBBQAAAAIAAAAIQC/4LOwBgAAAAQAAAABAAAAYStPLMoFAFBLAQIUAxQAAAAIAAAAIQC/4LOwBgAAAAQAAAABAAAAAAAAAAAAAACAAQAAAABhUEsFBgAAAAABAAEALwAAACUAAAAAAA==',
};
const SECRETS: ClaimSecrets = { variables: {}, files: [{ root: 'secrets', path: 'a/b/c', base64: 'ZA==' }] };

export type Sample = keyof typeof SAMPLES;

/**
 * Node loads and compiles code on first use, which would cost a cold call tens of milliseconds. So a throwaway pod,
 * with a key, folders and a runtime of its own, is claimed first, while nobody waits.
 */
export async function warmUp(real: Settings, sample: Sample): Promise<void> {
  const root = join(real.folders.state, 'warm-up');
  const runtime = http.createServer((request, response) => request.resume().on('end', () => response.end()));
  try {
    await once(runtime.listen(0, HOST), 'listening');
    const key = randomBytes(32);
    const runtimePort = (runtime.address() as AddressInfo).port;
    const folders = foldersUnder(root);
    fs.rmSync(root, { recursive: true, force: true });
    for (const folder of Object.values(folders)) fs.mkdirSync(folder, { recursive: true });
    const settings: Settings = { ...real, mode: 'pool', fetcherKeys: [key], host: HOST, port: 0, runtimePort, folders };
    await rehearse(settings, key, SAMPLES[sample]);
  } finally {
    runtime.close().closeAllConnections();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function rehearse(settings: Settings, key: Buffer, literal: string): Promise<void> {
  const silent = () => {};
  const server = await serve(new Pod(settings, silent), settings, silent);
  try {
    const identity = { id: 'warm-up', podUid: settings.podUid };
    await sendClaim(server.port, key, {
      ...identity,
      function: { name: identity.id, namespace: settings.namespace, uid: identity.id },
      code: { sha256: hash('sha256', Buffer.from(literal, 'base64')), source: { literal } },
      entryPoint: '',
      envVersion: 3,
      keepArchive: false,
      sealed: seal(SECRETS, key, identity),
    });
  } finally {
    server.close();
  }
}

async function sendClaim(port: number, key: Buffer, claim: Claim): Promise<void> {
  const body = JSON.stringify(claim);
  const headers = signRequest(key, { method: 'POST', uri: CLAIM_PATH, body });
  const request = http.request({ host: HOST, port, method: 'POST', path: CLAIM_PATH, headers, agent: false });
  const [response] = await once(request.end(body), 'response');
  const reply = await readStart(response);
  if (response.statusCode !== 200) throw new Error(reply);
}
