import { configMaps, functions } from '@isomer/api';
import { Gate } from '../http/gate.ts';
import type { Entity, EntityOf } from './entity.ts';
import { ENTITY_LABELS, fromResources } from './mapping.ts';
import { resourceName } from './names.ts';
import { jsonBytes, MAX_KEPT_BYTES, type Scanner, tooMuchToList } from './scanner.ts';

/** Up to here a list takes one pass, and an answer needs no place among the large ones. */
const SMALL_BYTES = 2 ** 20;

export interface Selection<Type extends Entity['type']> {
  namespace: string;
  types: readonly Type[];
  /** The package of actions, or the trigger of rules. */
  parent?: string | undefined;
  isUrgent?: boolean;
}

type SortKey = Pick<Entity, 'name' | 'updated'>;

/** A name has two heads while an action changes into a sequence or back. */
function newestFirst<Item extends SortKey>(items: Item[]): Item[] {
  items.sort((a, b) => b.updated - a.updated || (a.name < b.name ? -1 : 1));
  return [...Map.groupBy(items, ({ name }) => name).values()].map(([newest]) => newest as Item);
}

/** Entities newest first, and without parameters. */
export class Lists {
  readonly #scanner: Scanner;
  readonly #large = new Gate({ perNamespace: 2, total: 3 }, 'lists of over 1 MiB');

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
  }

  /** Without annotations, too. */
  brief<Type extends Entity['type']>(selection: Selection<Type>): Promise<EntityOf<Type>[]> {
    return this.#sorted(selection, (entity) => ({ ...entity, annotations: [] }));
  }

  async count(selection: Selection<Entity['type']>): Promise<number> {
    return (await this.#sorted(selection, ({ name, updated }) => ({ name, updated }))).length;
  }

  /** One that is deleted between the two passes is left out. */
  async page<Type extends Entity['type']>(
    selection: Selection<Type>,
    { skip = 0, limit = Number.POSITIVE_INFINITY } = {},
  ): Promise<EntityOf<Type>[]> {
    let seenBytes = 0;
    const keys = await this.#sorted(selection, (entity) => {
      const bytes = jsonBytes(entity);
      seenBytes += bytes;
      const { name, updated } = entity;
      return { name, updated, bytes, entity: seenBytes <= SMALL_BYTES ? entity : undefined };
    }).then((all) => all.slice(skip, skip + limit));
    const kept = keys.flatMap(({ entity }) => entity ?? []);
    if (kept.length === keys.length) return kept;
    const bytes = keys.reduce((sum, key) => sum + key.bytes, 0);
    if (bytes > MAX_KEPT_BYTES) throw tooMuchToList();
    const names = new Set(keys.map(({ name }) => name));
    const load = () => this.#sorted(selection, (entity) => (names.has(entity.name) ? entity : undefined));
    return bytes > SMALL_BYTES ? this.#large.pass(selection.namespace, load) : load();
  }

  async #sorted<Type extends Entity['type'], Kept extends SortKey>(
    { types, parent, ...scan }: Selection<Type>,
    pick: (entity: EntityOf<Type>) => Kept | undefined,
  ): Promise<Kept[]> {
    const labelSelector = [`${ENTITY_LABELS.type} in (${types.join(',')})`]
      .concat(parent === undefined ? [] : `${ENTITY_LABELS.parent}=${resourceName(parent)}`)
      .join(',');
    const resources = [...new Set(types.map((type) => (type === 'action' ? functions : configMaps)))];
    const found = await this.#scanner.metadata(resources, { ...scan, labelSelector }, (head) => {
      const entity = fromResources(head);
      return entity && pick(entity as EntityOf<Type>);
    });
    return newestFirst(found);
  }
}
