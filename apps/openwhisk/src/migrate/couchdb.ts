// Reads OpenWhisk's databases, live or exported. A document says by its shape what it is.
import querystring from 'node:querystring';
import { z } from 'zod';
import { parseJson } from '../json.ts';
import { ask, type Connection, describeUrl, inTurns, sourceError } from './http.ts';
import { type FoundAction, type Inventory, pathOf, rootOf, SHAPES } from './inventory.ts';

/** Old releases keep up to 48 MB of code in the document itself. */
const PAGE = 50;
const MAX_DOCUMENTS = 1_000_000;

const credential = { uuid: z.string(), key: z.string() };
const subject = z.object({
  subject: z.string(),
  blocked: z.boolean().optional(),
  namespaces: z.array(z.object({ name: z.string(), ...credential })).optional(),
});
const attached = z.object({ attachmentName: z.string() });
const stored = z.looseObject({
  _id: z.string(),
  _attachments: z.record(z.string(), z.object({ data: z.string().optional() })).optional(),
});
const rows = z.object({ rows: z.array(z.object({ id: z.string(), doc: z.unknown().optional() })) });
const withEncryption = z.array(z.object({ key: z.string(), encryption: z.unknown().optional() }));

type Stored = z.output<typeof stored>;
type FetchAttachment = (id: string, name: string) => Promise<Buffer | undefined>;

function addSubject(document: Stored, inventory: Inventory): void {
  const { data } = subject.safeParse(document);
  // Early releases gave a subject one namespace, of its own name.
  const own = z.object(credential).safeParse(document).data;
  if (!data || !(data.namespaces || own)) {
    return inventory.leaveOut(`subject ${document._id}`, 'Its namespaces are missing or malformed at the source.');
  }
  for (const { name, uuid, key } of data.namespaces ?? (own ? [{ name: data.subject, ...own }] : [])) {
    const namespace = inventory.namespace(name);
    if (data.blocked) inventory.leaveOut(`key of ${data.subject} for ${name}`, 'The subject is blocked.');
    else namespace.credentials.add(`${uuid}:${key}`);
    namespace.isBlocked = namespace.credentials.size === 0;
  }
}

async function codeOf({ exec }: FoundAction, document: Stored, fetch?: FetchAttachment): Promise<Buffer | string> {
  if (typeof exec.code === 'string') return Buffer.from(exec.code, exec.binary ? 'base64' : 'utf8');
  const { attachmentName = '' } = attached.safeParse(exec.code).data ?? {};
  const [, scheme = 'couch', name = ''] = /^(?:(\w+):)?(.*)$/s.exec(attachmentName) ?? [];
  if (scheme !== 'mem' && scheme !== 'couch') return `Its code is in the store "${scheme}". Read it with --apihost.`;
  const inline = scheme === 'mem' ? name : document._attachments?.[name]?.data;
  const bytes = inline === undefined ? await fetch?.(document._id, name) : Buffer.from(inline, 'base64');
  if (!bytes) return `Its code's attachment is missing.${fetch ? '' : ' Export with attachments=true.'}`;
  // Early releases stored an archive as its base64 text.
  const isText = exec.binary && /^[A-Za-z0-9+/]{8}/.test(bytes.toString('latin1', 0, 8));
  return isText ? Buffer.from(bytes.toString(), 'base64') : bytes;
}

async function addEntity(document: Stored, inventory: Inventory, fetch?: FetchAttachment): Promise<void> {
  const kind = document.entityType as keyof typeof SHAPES;
  const path = `/${document._id}`;
  if (withEncryption.safeParse(document.parameters).data?.some(({ encryption }) => encryption)) {
    return inventory.leaveOut(
      `${kind} ${path}`,
      'Its parameters are encrypted in the database. Read it with --apihost.',
    );
  }
  if (kind !== 'action') return void inventory.add(kind, path, document);
  const action = inventory.add(kind, path, document);
  if (!action || action.exec.code === undefined) return;
  const code = await codeOf(action, document, fetch);
  action.exec.code = undefined;
  if (typeof code !== 'string') action.code = code;
  else if (inventory.namespace(rootOf(action.namespace)).action.delete(pathOf(action))) {
    inventory.leaveOut(`action ${path}`, code);
  }
}

/** Returns whether it is one of OpenWhisk's. */
async function addDocument(value: unknown, inventory: Inventory, fetch?: FetchAttachment): Promise<boolean> {
  const { data: document } = stored.safeParse(value);
  if (!document || document._deleted || document._id.startsWith('_design/') || 'activationId' in document) return false;
  if (Object.hasOwn(SHAPES, String(document.entityType))) await addEntity(document, inventory, fetch);
  else if ('subject' in document) addSubject(document, inventory);
  else if (/^[^/]+\/limits$/.test(document._id)) {
    const limits = Object.entries(document).filter(([key]) => !key.startsWith('_'));
    inventory.namespace(rootOf(document._id)).limits = Object.fromEntries(limits);
  } else {
    inventory.leaveOut(`document ${rootOf(document._id).replace(/:.*/s, '')}…`, 'It is no subject, limit or entity.');
    return false;
  }
  return true;
}

async function addAll(
  name: string,
  batches: AsyncIterable<unknown[]> | unknown[][],
  inventory: Inventory,
  fetch?: FetchAttachment,
) {
  let [count, known] = [0, 0];
  for await (const batch of batches) {
    count += batch.length;
    if (count > MAX_DOCUMENTS) throw sourceError(`${name} has over ${MAX_DOCUMENTS} documents.`, 'Export it in parts.');
    await inTurns(batch, async (document) => {
      if (await addDocument(document, inventory, fetch)) known++;
    });
  }
  if (known === 0) {
    const hint = 'Name the database that ends in subjects or whisks. An export needs include_docs=true.';
    throw sourceError(`${name} has none of OpenWhisk's subjects, limits or entities.`, hint);
  }
  // A rule's status is in its trigger's document.
  for (const namespace of inventory.namespaces.values()) {
    for (const [path, rule] of namespace.rule) {
      rule.status ??= namespace.trigger.get(rule.trigger)?.rules?.[path.slice(1)]?.status;
    }
  }
}

function documentsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const listed = rows.safeParse(value).data?.rows.map(({ doc }) => doc);
  return listed ?? z.object({ docs: z.array(z.unknown()) }).safeParse(value).data?.docs ?? [value];
}

/** What `_all_docs` or `_find` answered, an array of documents, or any of those on each line. */
export async function readCouchdbExport(file: string, text: string, inventory: Inventory): Promise<void> {
  const whole = parseJson(text);
  const byLine = () =>
    text.split('\n').flatMap((line, index) => {
      const value = line.trim() ? parseJson(line) : [];
      if (value !== undefined) return documentsIn(value);
      throw sourceError(
        `${file}${index > 0 ? `:${index + 1}` : ''}: this is not JSON.`,
        'Export it again, to its end.',
      );
    });
  await addAll(file, [whole === undefined ? byLine() : documentsIn(whole)], inventory);
}

/** `login` is `user:password`, for an address that holds none. */
export async function readCouchdb(
  address: string,
  login: string | undefined,
  connection: Connection,
  inventory: Inventory,
) {
  const given = URL.parse(address);
  if (!given || given.pathname === '/') {
    throw sourceError('A --couchdb address names no database.', 'Write it as http://host:5984/whisk_local_subjects.');
  }
  const auth = given.username ? querystring.unescape(`${given.username}:${given.password}`) : login;
  const database = describeUrl(given).replace(/\/+$/, '');
  const get = async (path: string) => {
    const { status, body } = await ask(new URL(`${database}/${path}`), { auth }, connection);
    if (status === 200 || status === 404) return status === 200 ? body : undefined;
    const hint = status === 401 || status === 403 ? 'Set COUCHDB_USER and COUCHDB_PASSWORD.' : 'Check the address.';
    throw sourceError(`${database} answered with status ${status}.`, hint);
  };
  async function* pages() {
    for (let from = ''; ; ) {
      const { data } = rows.safeParse(
        parseJson((await get(`_all_docs?include_docs=true&limit=${PAGE + 1}${from}`)) ?? ''),
      );
      if (!data) throw sourceError(`${database} is no CouchDB database.`, 'See their names at /_all_dbs.');
      yield data.rows.slice(0, PAGE).map(({ doc }) => doc);
      const next = data.rows[PAGE];
      if (!next) return;
      from = `&startkey=${encodeURIComponent(JSON.stringify(next.id))}`;
    }
  }
  await addAll(database, pages(), inventory, (id, name) => get([id, name].map(encodeURIComponent).join('/')));
}
