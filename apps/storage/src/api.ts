import { finished, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { HttpBindings } from '@hono/node-server';
import {
  ARCHIVE_PATH,
  archiveNotFound,
  FILE_SIZE_HEADER,
  IMPORT_PATH,
  importBody,
  NAMESPACE_PATH,
  type NamespaceArchives,
  SHA256_HEADER,
  type StoredArchive,
} from '@isomer/protocol/storage';
import { describeError, type HttpMetrics, type Logger, PlatformError } from '@isomer/service';
import { type Context, Hono } from 'hono';
import { type Caller, type Identify, mayRead, owns, type Verb } from './access.ts';
import type { Store } from './backends/store.ts';
import { bounded } from './bounded.ts';
import { answerFor, badRequest } from './failures.ts';
import { outerId } from './ids.ts';
import type { Importer } from './imports/importer.ts';
import type { Intake } from './intake.ts';
import { storeUpload } from './upload.ts';

export interface ApiOptions {
  store: Store;
  intake: Intake;
  importer: Importer;
  identify: Identify;
  /** Told of each archive that is read or imported. */
  onUse(id: string): Promise<void>;
  maxArchiveBytes: number;
  metrics: HttpMetrics;
  log: Logger;
}

type Env = { Bindings: HttpBindings };
type Handler = (c: Context<Env>, caller: Caller, options: ApiOptions) => Promise<Response>;

const MAX_IMPORT_BODY_BYTES = 128 * 1024;
/** By status. A quota frees only when somebody acts. */
const REFUSAL_HEADERS: Record<number, Record<string, string>> = {
  429: { 'retry-after': '30', 'x-isomer-limit': 'storedBytes' },
  503: { 'retry-after': '1' },
};

const summary = ({ id, sha256, size }: StoredArchive) => ({ id: outerId(id), sha256, size });

function idOf(c: Context): string {
  const id = c.req.query('id');
  if (!id) throw badRequest('Name the archive in the query parameter "id".');
  return id;
}

function headersOf({ size, sha256 }: StoredArchive): Record<string, string> {
  return {
    'content-type': 'application/octet-stream',
    'content-length': String(size),
    // Told "s3", Fission's CLI would name the archive by an AWS URL, which no private bucket answers.
    'x-fission-storagetype': 'local',
    [FILE_SIZE_HEADER]: String(size),
    [SHA256_HEADER]: sha256,
  };
}

const upload: Handler = async (c, caller, { intake, maxArchiveBytes }) =>
  c.json(summary(await storeUpload(intake, caller, c.env.incoming.headers, maxArchiveBytes)));

const list: Handler = async (c, caller, { store }) =>
  c.json((await store.archives.list(caller.namespace)).map(({ id }) => outerId(id)).sort());

const describe: Handler = async (c, caller, { store, onUse }) => {
  const id = idOf(c);
  const record = await store.archives.find(id);
  if (!record || !mayRead(caller, record)) throw archiveNotFound(id, caller.namespace);
  await onUse(record.id);
  return c.body(null, 200, headersOf(record));
};

const download: Handler = async (c, caller, { store, onUse }) => {
  const id = idOf(c);
  const found = await store.archives.open(id);
  // The caller may be refused or have hung up, in which case nothing would ever read the content or close it.
  if (found) finished(c.env.outgoing, () => found.content.destroy());
  if (!found || !mayRead(caller, found.record)) throw archiveNotFound(id, caller.namespace);
  // A cold start is waiting, so this is not.
  void onUse(found.record.id);
  return c.body(Readable.toWeb(found.content), 200, headersOf(found.record));
};

const remove: Handler = async (c, caller, { store: { archives } }) => {
  const id = idOf(c);
  const record = await archives.find(id);
  if (record && owns(caller, record) && (await archives.remove(id))) return c.body(null, 200);
  // 400 rather than 404, as Fission's clients expect.
  return c.json(answerFor(archiveNotFound(id, caller.namespace)).body, 400);
};

async function readImportBody(caller: Caller) {
  const refusal = () =>
    badRequest('Send a short JSON object with "url" and perhaps "sha256", or with "oci": {"image"}.');
  const chunks = caller.body().iterator({ destroyOnReturn: false });
  try {
    return importBody.parse(JSON.parse(await text(bounded(chunks, MAX_IMPORT_BODY_BYTES, refusal))));
  } catch {
    throw refusal();
  }
}

const importUrl: Handler = async (c, caller, { importer, onUse }) => {
  const { namespace } = caller;
  if (!namespace) throw badRequest('An import needs the query parameter "namespace".');
  const record = await importer.import({ ...(await readImportBody(caller)), namespace });
  await onUse(record.id);
  return c.json(summary(record));
};

function wholeNamespace({ isService, namespace }: Caller): string {
  if (!isService) {
    throw new PlatformError('FORBIDDEN', 'Only the platform may count or purge a namespace.', {
      hint: 'Use "isomer tenant status" or "isomer tenant purge".',
    });
  }
  if (!namespace) throw badRequest('Name the namespace in the query parameter "namespace".');
  return namespace;
}

const usage: Handler = async (c, caller, { store }) => {
  const archives = (await store.archives.list(wholeNamespace(caller))).map(({ id, size }) => ({ id, size }));
  return c.json({ bytes: archives.reduce((sum, { size }) => sum + size, 0), archives } satisfies NamespaceArchives);
};

const purge: Handler = async (c, caller, { intake, log }) => {
  const purged = await intake.purge(wholeNamespace(caller));
  if (purged.archives > 0) log.info({ namespace: caller.namespace, ...purged }, "purged a namespace's archives");
  return c.json(purged);
};

export function createStorageApi(options: ApiOptions): Hono<Env> {
  async function handle(c: Context<Env>, verb: Verb, handler: Handler): Promise<Response> {
    try {
      const caller = await options.identify(c.env.incoming, c.req.query('namespace'), verb);
      return await handler(c, caller, options).finally(caller.release);
    } catch (error) {
      const { status, body } = answerFor(error);
      if (status === 500 || status === 507) options.log.error({ reason: describeError(error) }, 'a request failed');
      return c.json(body, status, REFUSAL_HEADERS[status] ?? {});
    }
  }

  const app = new Hono<Env>();
  app.use(options.metrics.middleware());
  app.get('/healthz', (c) => c.body(null));
  app.post(ARCHIVE_PATH, (c) => handle(c, 'create', upload));
  app.post(IMPORT_PATH, (c) => handle(c, 'create', importUrl));
  app.delete(ARCHIVE_PATH, (c) => handle(c, 'delete', remove));
  app.get(NAMESPACE_PATH, (c) => handle(c, 'list', usage));
  app.delete(NAMESPACE_PATH, (c) => handle(c, 'delete', purge));
  // Hono sends HEAD here too.
  app.get(ARCHIVE_PATH, (c) => {
    if (c.req.method === 'HEAD') return handle(c, 'get', describe);
    return c.req.query('id') ? handle(c, 'get', download) : handle(c, 'list', list);
  });
  return app;
}
