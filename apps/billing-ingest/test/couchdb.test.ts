import { parseSettings } from '@isomer/service';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CompiledQuery } from 'kysely';
import { usageId, usageIdsOf, usageKeyIn } from '../src/couchdb/ids.ts';
import { couchdbSettings, destinationOf } from '../src/couchdb/settings.ts';
import { READ_CHANGES, readTotals } from '../src/couchdb/sources.ts';
import { openContext } from './database.ts';

function destination(variables) {
  const named = Object.entries(variables).map(([name, value]) => [`BILLING_COUCHDB_${name}`, value]);
  return destinationOf(parseSettings(couchdbSettings, Object.fromEntries(named)));
}

test('credentials leave the URL, and those of a Secret come first', () => {
  expect(destination({ URL: 'HTTPS://me:100%@couch/under/\n' })).toEqual({
    url: 'https://couch/under/isomer_billing',
    authorization: `Basic ${btoa('me:100%')}`,
  });
  expect(destination({ URL: 'http://me:old@couch', PASSWORD: 'new\r\n' }).authorization).toBe(
    `Basic ${btoa('me:new')}`,
  );
  expect(destination({ URL: 'http://couch' }).authorization).toBeUndefined();
});

test.each([
  [{ URL: 'couch:5984' }, 'BILLING_COUCHDB_URL'],
  [{ URL: 'http://me:12/secret@couch' }, 'percent-encoded'],
  [{ URL: 'http://me:#secret@couch' }, 'percent-encoded'],
  [{ URL: 'http://couch', DATABASE: 'Billing' }, 'lower-case'],
  [{ URL: 'http://couch', PASSWORD: 'secret' }, 'no username'],
])('%j is refused without being shown', (variables, message) => {
  expect(() => destination(variables)).toThrow(message);
  expect(() => destination(variables)).not.toThrow('secret');
});

test("an id gives its key back, and lies in no other namespace's range", async () => {
  const namespace = fc.stringMatching(/^[a0-]{1,3}$/);
  const key = fc.record({ namespace, day: fc.constant('2026-01-31'), function: fc.string({ unit: 'binary-ascii' }) });
  await fc.assert(
    fc.property(key, namespace, (one, other) => {
      const [id, { from, below }] = [usageId(one), usageIdsOf(other)];
      expect(usageKeyIn(id)).toEqual(one);
      expect(id >= from && id < below).toBe(other === one.namespace);
    }),
  );
});

test('SQLite finds changes, and the totals of a whole page, without reading the table', async () => {
  const { database } = openContext();
  const keys = Array.from({ length: 500 }, (_, index) => ({
    namespace: 'a',
    day: '2026-01-01',
    function: `f${index}`,
  }));
  const steps = await database.read(async (db) => {
    const queries = [];
    const watched = db.withPlugin({
      transformQuery({ node, queryId }) {
        queries.push(db.getExecutor().compileQuery(node, queryId));
        return node;
      },
      transformResult: async ({ result }) => result,
    });
    await READ_CHANGES.usage(watched, { after: 0, upTo: 10, limit: 10 });
    await readTotals(watched, keys);
    const plans = queries.map(({ sql, parameters }) => CompiledQuery.raw(`explain query plan ${sql}`, parameters));
    return (await Promise.all(plans.map((plan) => db.executeQuery(plan)))).flatMap(({ rows }) => rows);
  });
  await database.close();
  expect(steps.map(({ detail }) => detail).filter((detail) => detail.includes('billing_usage'))).toEqual([
    expect.stringMatching(/^SEARCH billing_usage USING INDEX billing_usage_by_change/),
    expect.stringMatching(/^SEARCH billing_usage USING INDEX \w+ \(namespace=\? AND day=\? AND function=\?\)/),
  ]);
});
