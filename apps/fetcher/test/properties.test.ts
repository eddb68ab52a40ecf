import { resolve } from 'node:path';
import { seal, unseal } from '@isomer/protocol/fetcher';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { openSecrets, parseClaim } from '../src/claim.ts';
import { Ledger } from '../src/ledger.ts';
import { listenerIn } from '../src/listeners.ts';
import { claimOf, KEYS, newFolder } from './harness.ts';

const options = { seed: 4, numRuns: 200 };
const identity = { id: 'claim-1', podUid: 'pod-1' };

function codeThrownBy(action) {
  try {
    action();
  } catch (error) {
    return error.code ?? error;
  }
}

test('whatever a field of a claim holds, it is accepted or refused by name', async () => {
  const valid = claimOf({});
  const field = fc.constantFrom(...Object.keys(valid));
  const parse = (value) => codeThrownBy(() => parseClaim(Buffer.from(JSON.stringify(value))));
  expect(parse(valid)).toBeUndefined();
  await fc.assert(
    fc.property(field, fc.jsonValue(), (name, value) => {
      const isSameType = typeof value === typeof valid[name] && typeof value !== 'object';
      expect(isSameType ? [undefined, 'BadRequest'] : ['BadRequest']).toContain(parse({ ...valid, [name]: value }));
      expect(parse(value)).toBe('BadRequest');
    }),
    options,
  );
});

test('a file is accepted only if its path is plain and stays inside its folder', async () => {
  const paths = fc.array(fc.constantFrom('a', 'b.c', '..d', '.', '..', '')).map((parts) => parts.join('/'));
  await fc.assert(
    fc.property(paths, (path) => {
      const claim = claimOf({ files: [{ root: 'secrets', path, base64: '' }] });
      const isPlain = resolve('/secrets', path) === `/secrets/${path}`;
      expect(codeThrownBy(() => openSecrets(claim, [KEYS.current]))).toBe(isPlain ? undefined : 'BadRequest');
    }),
    options,
  );
});

test('sealed secrets open unchanged, and not at all once a bit has been flipped', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.nat(), (value, position) => {
      const secrets = { variables: { value }, files: [] };
      const sealed = seal(secrets, KEYS.current, identity);
      expect(unseal({ ...identity, sealed }, KEYS.current)).toEqual(secrets);
      expect(unseal({ ...identity, podUid: 'pod-2', sealed }, KEYS.current)).toBeUndefined();
      const bytes = Buffer.from(sealed, 'base64');
      bytes[(position >> 3) % bytes.length] ^= 1 << (position % 8);
      expect(unseal({ ...identity, sealed: bytes.toString('base64') }, KEYS.current)).toBeUndefined();
    }),
    options,
  );
});

test("only the port's listening socket is found in a table of either family", async () => {
  const port = fc.constantFrom(8888, 8000, 184);
  const address = fc.constantFrom('0100007F', '0'.repeat(32));
  const socket = fc.record({ address, local: port, remote: port, state: fc.constantFrom('0A', '01'), inode: fc.nat() });
  const hex = (number) => number.toString(16).toUpperCase().padStart(4, '0');
  const row = ({ address, local, remote, state, inode }, index) =>
    `${String(index).padStart(4)}: ${address}:${hex(local)} ${address}:${hex(remote)} ${state} ` +
    `00000000:00000000 00:00000000 00000000  1000        0 ${inode} 1 0000000000000000 100 0 0 10 0\n`;
  await fc.assert(
    fc.property(fc.array(socket), port, (unsorted, wanted) => {
      const sockets = unsorted.toSorted((a, b) => b.state.localeCompare(a.state));
      const table = `  sl  local_address rem_address   st tx_queue rx_queue\n${sockets.map(row).join('')}`;
      const listening = sockets.find(({ local, state }) => local === wanted && state === '0A');
      expect(listenerIn(table.split('\n'), wanted)).toBe(listening?.inode.toString());
    }),
    options,
  );
});

test('the ledger keeps the last thousand claims', () => {
  const folder = newFolder();
  const ledger = new Ledger(folder);
  for (let id = 0; id <= 1000; id++) ledger.recordClaim(String(id), { status: 200 });
  const { claims } = new Ledger(folder);
  expect([claims.size, claims.has('0'), claims.get('1000')]).toEqual([1000, false, { status: 200 }]);
});
