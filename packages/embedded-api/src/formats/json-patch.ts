import { isRecord } from '@isomer/api';
import { z } from 'zod';
import { ApiError, parseRequest } from '../status.ts';
import { canonicalJson, checkDepth, valueAt } from './json.ts';

const MAX_OPERATIONS = 1000;
const INDEX = /^(0|[1-9]\d*)$/;

/** RFC 6901, as a list of steps from a holder whose `root` is the document, so that every value has a parent. */
const pointer = z
  .string()
  .regex(/^(\/|$)/, 'must start with "/"')
  .transform((text) => `root${text}`.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')));

const value = z.unknown().refine((given) => given !== undefined, 'is required');

const patchSchema = z.array(
  z.discriminatedUnion('op', [
    z.object({ op: z.enum(['add', 'replace', 'test']), path: pointer, value }),
    z.object({ op: z.enum(['move', 'copy']), path: pointer, from: pointer }),
    z.object({ op: z.literal('remove'), path: pointer }),
  ]),
);

type Operation = z.output<typeof patchSchema>[number];

/** The message never quotes a value: the document may be a Secret. */
function failure(path: string[], why: string): ApiError {
  const message = `${JSON.stringify(['', ...path.slice(1)].join('/'))} ${why}`;
  const causes = [{ reason: 'FieldValueInvalid', field: 'patch', message }];
  return new ApiError('Invalid', `the JSON patch failed: ${message}`, { causes });
}

function childOf(parent: unknown, step: string): unknown {
  return Array.isArray(parent) && INDEX.test(step) ? parent[Number(step)] : valueAt(parent, step);
}

/** A document being patched. Only own properties are followed, so no path leads out of it to a prototype. */
class Document {
  readonly holder: { root: unknown };
  #copyBudget: number;

  constructor(root: unknown, copyBudget: number) {
    this.holder = JSON.parse(JSON.stringify({ root }));
    this.#copyBudget = copyBudget;
  }

  apply(operation: Operation): void {
    const { op, path } = operation;
    if (op === 'add') this.#add(path, operation.value);
    else if (op === 'remove') this.#remove(path);
    else if (op === 'replace') this.#replace(path, operation.value);
    else if (op === 'move') this.#add(path, this.#remove(operation.from));
    else if (op === 'copy') this.#add(path, this.#copy(operation.from));
    else if (op === 'test') this.#test(path, operation.value);
  }

  #get(path: string[]): unknown {
    const found = path.reduce<unknown>(childOf, this.holder);
    if (found === undefined) throw failure(path, 'does not exist');
    return found;
  }

  #add(path: string[], value: unknown): void {
    const parent = this.#get(path.slice(0, -1));
    const step = path.at(-1) ?? '';
    if (isRecord(parent)) Object.defineProperty(parent, step, { value, enumerable: true, configurable: true });
    else if (Array.isArray(parent) && step === '-') parent.push(value);
    else if (Array.isArray(parent) && INDEX.test(step) && Number(step) <= parent.length)
      parent.splice(Number(step), 0, value);
    else throw failure(path, 'is not a place where a value can go');
  }

  #remove(path: string[]): unknown {
    const removed = this.#get(path);
    const parent = this.#get(path.slice(0, -1));
    const step = path.at(-1) ?? '';
    if (Array.isArray(parent)) parent.splice(Number(step), 1);
    else if (isRecord(parent)) delete parent[step];
    return removed;
  }

  #replace(path: string[], value: unknown): void {
    this.#remove(path);
    this.#add(path, value);
  }

  #copy(path: string[]): unknown {
    const json = this.#jsonAt(path);
    this.#copyBudget -= json.length;
    if (this.#copyBudget < 0) throw failure(path, 'cannot be copied: the copies add more than an object may hold');
    return JSON.parse(json);
  }

  #test(path: string[], expected: unknown): void {
    if (this.#jsonAt(path) !== canonicalJson(expected)) throw failure(path, 'does not have the tested value');
  }

  #jsonAt(path: string[]): string {
    const found = this.#get(path);
    checkDepth(found);
    return canonicalJson(found);
  }
}

/** RFC 6902. Leaves `target` as it is. Copies may add up to `maxCopiedBytes`: each one can double the document. */
export function applyJsonPatch(target: unknown, patch: unknown, maxCopiedBytes: number): unknown {
  if (Array.isArray(patch) && patch.length > MAX_OPERATIONS) {
    throw new ApiError('RequestEntityTooLarge', `a JSON patch may have at most ${MAX_OPERATIONS} operations`);
  }
  const document = new Document(target, maxCopiedBytes);
  for (const operation of parseRequest(patchSchema, patch, 'a JSON patch')) document.apply(operation);
  checkDepth(document.holder.root);
  return document.holder.root;
}
