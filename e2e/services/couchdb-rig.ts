// The export's surroundings: a billing database, and a proxy in front of CouchDB at which a test can step in.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen, parseSettings, Registry } from '@isomer/service';
import { couchdbSettings, createCouchdbExport } from '../../apps/billing-ingest/src/couchdb/index.ts';
import { createPurge } from '../../apps/billing-ingest/src/usage/purge.ts';
import { TotalsChange } from '../../apps/billing-ingest/src/usage/totals.ts';
import { openContext } from '../../apps/billing-ingest/test/database.ts';

export const DAY = '2026-01-01';

/** `intercept(request, forward)` resolves to `{ status, body }`, or rejects to cut the connection. */
export async function startProxy(upstream, intercept) {
  const server = createServer(async (incoming, response) => {
    const { method, url: path } = incoming;
    const body = await text(incoming);
    const headers = { authorization: incoming.headers.authorization, 'content-type': 'application/json' };
    async function forward() {
      const answer = await fetch(upstream + path, { method, headers, body: body || undefined });
      return { status: answer.status, body: await answer.text() };
    }
    try {
      const answer = await intercept({ method, path, isWrite: path.endsWith('/_bulk_docs') }, forward);
      response.writeHead(answer.status).end(answer.body);
    } catch {
      response.destroy();
    }
  });
  const { url, close } = await listen(server, { host: '127.0.0.1', port: 0 });
  return { url, [Symbol.asyncDispose]: () => close(0) };
}

let databases = 0;

/** A billing database, and a name on the server that is not yet taken. */
export function openRig(couchdb, options = {}) {
  const { name = `billing_${++databases}` } = options;
  const context = openContext(options);
  const { database } = context;
  const pathOf = (id) => `/${name}/${id.startsWith('_') ? id : encodeURIComponent(id)}`;
  const json = async (...request) => JSON.parse(await couchdb.request(...request));

  function replica(variables = {}) {
    const settings = parseSettings(couchdbSettings, {
      BILLING_COUCHDB_URL: couchdb.url,
      BILLING_COUCHDB_DATABASE: name,
      BILLING_COUCHDB_USERNAME: couchdb.username,
      BILLING_COUCHDB_PASSWORD: couchdb.password,
      ...variables,
    });
    const registry = new Registry();
    const part = createCouchdbExport({ ...context, registry, settings: { ...settings, BILLING_USAGE_MONTHS: 3 } });
    return { part, run: () => part.chores[0].run(new AbortController().signal), metrics: () => registry.metrics() };
  }

  const first = replica();
  return {
    ...context,
    ...first,
    name,
    replica,
    pathOf,
    get: (id) => json('GET', pathOf(id)),
    put: (id, document) => json('PUT', pathOf(id), document),
    edit: async (id, fields) => json('PUT', pathOf(id), { ...(await json('GET', pathOf(id))), ...fields }),

    /** One field of every document, by id. */
    async all(field = 'calls', of = name) {
      const { rows } = await json('GET', `/${of}/_all_docs?include_docs=true`);
      return Object.fromEntries(rows.filter(({ id }) => !id.startsWith('_')).map(({ id, doc }) => [id, doc[field]]));
    },

    /** Each change is one call of shop's `pay`, unless it says otherwise. */
    use(...changes) {
      const totals = new TotalsChange();
      for (const change of changes.length > 0 ? changes : [{}]) {
        totals.add(
          { namespace: 'shop', day: DAY, function: 'pay', rounding: '1/0', ...change },
          { calls: 1, ...change },
        );
      }
      return database.write((transaction) => totals.write(transaction));
    },

    async invoice(sequence, total = '1.00') {
      const row = { number: `INV-${sequence}`, namespace: 'shop', period: '2025-12' };
      const invoice = { ...row, currency: 'EUR', lines: [{ description: 'Calls · über', amount: total }], total };
      const values = { ...row, sequence, is_former: 0, document: JSON.stringify(invoice) };
      await database.write((transaction) => transaction.insertInto('billing_invoices').values(values).execute());
      return invoice;
    },

    async purge(namespace, part = first.part) {
      await context.clock.advance(1);
      const { routes } = createPurge({ ...context, masters: undefined, parts: [part], beforePurge: async () => {} });
      const response = await routes.request(`/v1/purge?namespace=${namespace}`, { method: 'POST' });
      if (response.status !== 204) throw new Error(await response.text());
    },

    [Symbol.asyncDispose]: () => database.close(),
  };
}
