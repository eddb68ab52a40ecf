import { leases, namespaces } from '@isomer/api';
import type { Clock } from '@isomer/service';
import { canonicalJson } from '../formats/json.ts';
import { type ApiObject, isCustom, type Kind, type Ref } from '../kinds.ts';
import type { Limits } from '../limits.ts';
import { ApiError, alreadyExists, badRequest, conflict, forbidden, invalid, notFound } from '../status.ts';
import type { Store } from '../storage/store.ts';
import { type Admitted, admitNew, admitStatus, admitUpdate, type Draft, generateName, toDraft } from './admission.ts';
import { isPermanent, isReleased, markedForDeletion, type PropagationPolicy, save, timestamp } from './deletion.ts';

export interface WriteOptions {
  dryRun?: boolean;
  /** Refuse unknown fields instead of dropping them. */
  strict?: boolean;
  /** Change the status and nothing else. */
  status?: boolean;
}

interface Preconditions {
  uid?: string | null;
  resourceVersion?: string | null;
}

export interface DeleteOptions {
  dryRun?: boolean;
  policy?: PropagationPolicy;
  preconditions?: Preconditions | null;
}

const NAME_ATTEMPTS = 8;

function checkPreconditions(kind: Kind, { metadata }: ApiObject, expected: Preconditions | null | undefined): void {
  if (expected?.uid && expected.uid !== metadata.uid) {
    throw conflict(kind, metadata.name, `its uid is ${metadata.uid}, not ${expected.uid}; it may have been made anew`);
  }
  if (expected?.resourceVersion && expected.resourceVersion !== metadata.resourceVersion) {
    throw conflict(kind, metadata.name, 'the object has been modified; read it again and repeat the change');
  }
}

/** Creating, changing and deleting, by the rules of a Kubernetes API server. */
export class Writer {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #limits: Limits;

  constructor(store: Store, clock: Clock, limits: Limits) {
    this.#store = store;
    this.#clock = clock;
    this.#limits = limits;
  }

  create(kind: Kind, namespace: string | undefined, body: unknown, options: WriteOptions = {}): Admitted {
    const draft = toDraft(kind, body, { namespace });
    const name = draft.metadata?.name || this.#freeName(kind, namespace, draft.metadata?.generateName);
    if (namespace !== undefined) this.#checkNamespaceIsOpen(kind, namespace, name);
    if (draft.metadata?.resourceVersion) throw badRequest('a new object must not have a metadata.resourceVersion');
    const admitted = admitNew(kind, draft, { name, namespace, creationTimestamp: timestamp(this.#clock) });
    const existing = this.#store.get(kind, { namespace, name });
    if (existing) throw alreadyExists(kind, name, existing.metadata.deletionTimestamp !== undefined);
    return this.#write(kind, admitted, undefined, options);
  }

  replace(kind: Kind, ref: Ref, body: unknown, options: WriteOptions): Admitted {
    const draft = toDraft(kind, body, ref);
    const previous = this.#existing(kind, ref);
    if (!draft.metadata?.resourceVersion && (isCustom(kind) || kind === leases)) {
      throw invalid(kind, ref.name, [
        { field: 'metadata.resourceVersion', message: 'must be specified for an update' },
      ]);
    }
    return this.#update(kind, draft, previous, options);
  }

  patch(kind: Kind, ref: Ref, apply: (current: ApiObject) => unknown, options: WriteOptions): Admitted {
    const previous = this.#existing(kind, ref);
    const draft = toDraft(kind, apply(previous), ref);
    // In a replacement the uid is a precondition; in a patch it is an attempt to change it.
    if (draft.metadata?.uid && draft.metadata.uid !== previous.metadata.uid) {
      throw invalid(kind, ref.name, [{ field: 'metadata.uid', message: 'cannot be changed' }]);
    }
    return this.#update(kind, draft, previous, options);
  }

  /** `gone` is false while finalizers hold the object. */
  delete(kind: Kind, ref: Ref, options: DeleteOptions): { object: ApiObject; gone: boolean } {
    const previous = this.#existing(kind, ref);
    if (isPermanent(kind, previous)) throw forbidden(kind, ref.name, 'this namespace may not be deleted');
    checkPreconditions(kind, previous, options.preconditions);
    const marked = markedForDeletion(kind, previous, this.#clock, options.policy);
    const unchanged = options.dryRun || canonicalJson(marked) === canonicalJson(previous);
    const object = unchanged ? marked : save(this.#store, kind, marked);
    return isReleased(kind, marked) ? { object: previous, gone: true } : { object, gone: false };
  }

  #existing(kind: Kind, ref: Ref): ApiObject {
    const object = this.#store.get(kind, ref);
    if (!object) throw notFound(kind, ref.name);
    return object;
  }

  #freeName(kind: Kind, namespace: string | undefined, prefix: string | null | undefined): string {
    if (!prefix) throw invalid(kind, '', [{ field: 'metadata.name', message: 'name or generateName is required' }]);
    for (let attempt = 1; ; attempt++) {
      const name = generateName(prefix);
      if (attempt === NAME_ATTEMPTS || !this.#store.get(kind, { namespace, name })) return name;
    }
  }

  #checkNamespaceIsOpen(kind: Kind, namespace: string, name: string): void {
    if (!this.#existing(namespaces, { name: namespace }).metadata.deletionTimestamp) return;
    const message = `namespace ${namespace} is being terminated`;
    const cause = { reason: 'NamespaceTerminating', field: 'metadata.namespace', message };
    throw forbidden(kind, name, `${message}, so nothing can be created in it`, [cause]);
  }

  #update(kind: Kind, draft: Draft, previous: ApiObject, options: WriteOptions): Admitted {
    checkPreconditions(kind, previous, draft.metadata);
    const admitted = options.status ? admitStatus(kind, draft, previous) : admitUpdate(kind, draft, previous);
    return this.#write(kind, admitted, previous, options);
  }

  #write(kind: Kind, admitted: Admitted, previous: ApiObject | undefined, options: WriteOptions): Admitted {
    const { object, unknownFields } = admitted;
    if (options.strict && unknownFields.length > 0) {
      const listed = describeUnknownFields(unknownFields).join(', ');
      throw badRequest(`${kind.kind} ${JSON.stringify(object.metadata.name)}: strict decoding error: ${listed}`);
    }
    const json = canonicalJson(object);
    if (Buffer.byteLength(json) > this.#limits.bodyBytes) {
      throw new ApiError('RequestEntityTooLarge', `an object may hold at most ${this.#limits.bodyBytes} bytes`);
    }
    if (options.dryRun || (previous && json === canonicalJson(previous))) return admitted;
    return { object: save(this.#store, kind, object), unknownFields };
  }
}

const MAX_NAMED_FIELDS = 20;
const MAX_FIELD_LENGTH = 200;

/** Short enough for headers. */
export function describeUnknownFields(fields: readonly string[]): string[] {
  const named = fields
    .slice(0, MAX_NAMED_FIELDS)
    .map((field) => `unknown field ${JSON.stringify(field.slice(0, MAX_FIELD_LENGTH))}`);
  return fields.length > named.length ? [...named, `and ${fields.length - named.length} more unknown fields`] : named;
}
