/** A namespace's activations: our own records, and the direct calls that the invocation history has. */
import { isCallId } from '@isomer/protocol/call-id';
import { SUCCESS } from '@isomer/protocol/openwhisk';
import type { Identity } from '../credentials/credential.ts';
import type { Catalog } from '../entities/catalog.ts';
import type { CodeAction } from '../entities/entity.ts';
import { resourceName } from '../entities/names.ts';
import { WhiskError } from '../http/errors.ts';
import { directRecord, isDirectRun } from './direct-calls.ts';
import type { History } from './history.ts';
import { type ActivationRecord, type ActivationSummary, callIdOf } from './record.ts';
import type { Filter, IndexEntry, RecordStore } from './record-store.ts';

export type Found = IndexEntry | ActivationRecord;

export interface Search {
  /** Newest first. */
  found: Found[];
  /** Unless it is `on`, direct calls are missing. */
  history: 'on' | 'off' | 'unavailable';
}

export class Activations {
  readonly #records: RecordStore;
  readonly #history: History;
  readonly #catalog: Catalog;

  constructor(records: RecordStore, history: History, catalog: Catalog) {
    this.#records = records;
    this.#history = history;
    this.#catalog = catalog;
  }

  /** Its `logs` may still have to be looked up: see `withLogs`. */
  async get({ namespace, name }: Identity, activationId: string): Promise<ActivationRecord | undefined> {
    const own = await this.#records.get(namespace, activationId);
    const callId = callIdOf(activationId);
    if (own || !isCallId(callId)) return own;
    const call = await this.#history.call(namespace, callId);
    if (!call || !isDirectRun(call)) return undefined;
    const action = (await this.#actionsByFunction(namespace)).get(call.function);
    return action && directRecord(name, action, call);
  }

  async withLogs({ namespace }: Identity, record: ActivationRecord): Promise<ActivationRecord> {
    if (!record.logsOf) return record;
    const { functionName, callId } = record.logsOf;
    return {
      ...record,
      logs: await this.#history.logs(namespace, functionName, callId, record.statusCode !== SUCCESS),
    };
  }

  async search(identity: Identity, filter: Filter, most: number): Promise<Search> {
    const own = await this.#records.find(identity.namespace, filter, most);
    if (!this.#history.isOn) return { found: own, history: 'off' };
    // Nothing older than the last of a full list can be in it.
    const since = own[most - 1]?.start ?? filter.since;
    try {
      const direct = await this.#directCalls(identity, { ...filter, since }, most);
      return { found: [...own, ...direct].sort((a, b) => b.start - a.start).slice(0, most), history: 'on' };
    } catch (error) {
      if (error instanceof WhiskError) return { found: own, history: 'unavailable' };
      throw error;
    }
  }

  /** Both are undefined for a record that has just been trimmed. */
  async summary({ namespace }: Identity, found: Found): Promise<ActivationSummary | undefined> {
    return 'key' in found ? this.#records.summary(namespace, found) : found;
  }

  async record({ namespace }: Identity, found: Found): Promise<ActivationRecord | undefined> {
    return 'key' in found ? this.#records.get(namespace, found.activationId) : found;
  }

  async #directCalls({ namespace, name }: Identity, filter: Filter, most: number): Promise<ActivationRecord[]> {
    const functionName = filter.path === undefined ? undefined : resourceName(filter.path);
    const records: ActivationRecord[] = [];
    let actions: Map<string, CodeAction> | undefined;
    for await (const call of this.#history.calls(namespace, { ...filter, functionName })) {
      if (!isDirectRun(call)) continue;
      actions ??= await this.#actionsByFunction(namespace);
      const action = actions.get(call.function);
      if (action && records.push(directRecord(name, action, call)) >= most) break;
    }
    return records;
  }

  async #actionsByFunction(namespace: string): Promise<Map<string, CodeAction>> {
    const entities = await this.#catalog.lists.brief({ namespace, types: ['action'] });
    return new Map(entities.map((action) => [resourceName(action.name), action]));
  }
}
