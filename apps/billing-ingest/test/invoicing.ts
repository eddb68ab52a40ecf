import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { parseSettings, Registry } from '@isomer/service';
import { createApp } from '../src/api/app.ts';
import { createGate } from '../src/api/gate.ts';
import { createInvoicing, invoiceSettings } from '../src/invoices/index.ts';
import { saveAccount } from '../src/prices/accounts.ts';
import { claimBatch } from '../src/usage/batches.ts';
import { createPurge } from '../src/usage/purge.ts';
import { UsageWriter } from '../src/usage/usage-writer.ts';
import { callAt, groupOf } from './records.ts';

/** A token is `operator`, or the one namespace that it may read. */
const gate = createGate(async (token, { namespace }) =>
  token === 'operator' || token === namespace ? 'allowed' : 'forbidden',
);

/** Tenants without a cluster. */
export function listedTenants({ database, calendar, clock }) {
  const known = new Map();
  const unsaved = [];
  return {
    start: async () => {},
    current: () => [...known.values()],
    async save() {
      for (; unsaved.length > 0; unsaved.shift()) {
        const [sighting] = unsaved;
        await database.write((transaction) => saveAccount(transaction, sighting));
      }
    },
    set(namespace, billing) {
      const generation = (known.get(namespace)?.metadata.generation ?? 0) + 1;
      const tenant = { metadata: { name: namespace, uid: namespace, generation }, spec: { namespace, billing } };
      known.set(namespace, tenant);
      unsaved.push({ tenant, period: calendar.periodAt(clock.now()), isDeleted: false });
    },
    delete: (namespace) => known.delete(namespace),
  };
}

/** One replica, on a context from `openContext`. Its chores run only when a test says so. */
export function replicaOn(shared, { variables = {}, ...options } = {}) {
  const context = { ...shared, registry: new Registry(), gate, usageRetentionMonths: 24, ...options };
  const { database, calendar, clock } = context;
  const part = createInvoicing({ ...context, settings: parseSettings(invoiceSettings, variables) });
  const app = createApp([part, createPurge({ ...context, parts: [part], beforePurge: part.beforePurge })], context);
  const writer = new UsageWriter(calendar, part.roundingOf);

  async function ask(request, body?, token = 'operator') {
    const [method, path] = request.split(' ');
    const sent = body?.constructor === Object ? JSON.stringify(body) : body;
    const response = await app.request(`/v1${path}`, { method, body: sent, headers: { [USER_TOKEN_HEADER]: token } });
    return { status: response.status, ...(response.status !== 204 && (await response.json())) };
  }
  const deliver = (batch) =>
    database.write(async (transaction) => {
      if (!(await claimBatch(transaction, batch, clock.now()))) return;
      await writer.write(transaction, { ...batch, areCallsBilled: true });
    });

  return {
    part,
    registry: context.registry,
    ask,
    deliver,
    chore: (name) => part.chores.find((chore) => chore.name === name).run(new AbortController().signal),
    /** By default, each call is one GB-second. */
    use(namespace, time, { count = 1, name = 'pay', ...fields } = {}) {
      const records = Array.from({ length: count }, () =>
        callAt(Date.parse(time), { runMs: 1000, memoryMb: 1024, ...fields }),
      );
      return deliver({ spool: records[0].id, sequence: 1, calls: [groupOf(records, { namespace, function: name })] });
    },
    travel: (time) => clock.advance(Date.parse(time) - clock.now()),
  };
}
