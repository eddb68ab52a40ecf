import type { Clock } from '@isomer/service';
import type { ApiObject, Kind } from '../kinds.ts';
import { ApiError } from '../status.ts';
import type { Call } from './context.ts';
import { cellsOf, columnDefinitionsOf } from './table.ts';

export interface ListMetadata {
  resourceVersion: string;
  continue?: string;
}

/** One of the forms in which a client can ask for objects. It takes and gives JSON text. */
export interface View {
  object(json: string): string;
  /** Followed by the items, with commas between them, and by `LIST_END`. */
  listStart(metadata: ListMetadata): string;
  item(json: string): string;
  bookmark(metadata: object): string;
}

export const LIST_END = ']}';
const META = 'meta.k8s.io/v1';

function openList(fields: object, listName: string): string {
  return `${JSON.stringify(fields).slice(0, -1)},"${listName}":[`;
}

function partialOf(metadata: object) {
  return { kind: 'PartialObjectMetadata', apiVersion: META, metadata };
}

function wholeView({ kind, apiVersion }: Kind): View {
  return {
    object: (json) => json,
    listStart: (metadata) => openList({ kind: `${kind}List`, apiVersion, metadata }, 'items'),
    item: (json) => json,
    bookmark: (metadata) => JSON.stringify({ kind, apiVersion, metadata }),
  };
}

const metadataView: View = {
  object: (json) => JSON.stringify(partialOf(JSON.parse(json).metadata)),
  listStart: (metadata) => openList({ kind: 'PartialObjectMetadataList', apiVersion: META, metadata }, 'items'),
  item: (json) => metadataView.object(json),
  bookmark: (metadata) => JSON.stringify(partialOf(metadata)),
};

function tableView(kind: Kind, includeObject: string | undefined, clock: Clock): View {
  const table = { kind: 'Table', apiVersion: META, columnDefinitions: columnDefinitionsOf(kind) };
  const rowOf = (object: ApiObject) => ({
    cells: cellsOf(kind, object, clock.now()),
    object: includeObject === 'None' ? null : includeObject === 'Object' ? object : partialOf(object.metadata),
  });
  return {
    object(json) {
      const object: ApiObject = JSON.parse(json);
      const { resourceVersion } = object.metadata;
      return JSON.stringify({ ...table, metadata: { resourceVersion }, rows: [rowOf(object)] });
    },
    listStart: (metadata) => openList({ ...table, metadata }, 'rows'),
    item: (json) => JSON.stringify(rowOf(JSON.parse(json))),
    bookmark: (metadata) => JSON.stringify({ ...table, metadata, rows: [] }),
  };
}

/** The first form in the Accept header that we can give. */
export function viewFor(c: Call, kind: Kind, clock: Clock): View {
  for (const choice of (c.req.header('accept') || '*/*').split(',')) {
    const [type = '', ...parameters] = choice.split(';').map((part) => part.trim());
    if (!['application/json', 'application/*', '*/*'].includes(type.toLowerCase())) continue;
    const form = parameters.find((parameter) => parameter.startsWith('as='))?.slice('as='.length);
    if (form === undefined) return wholeView(kind);
    if (!parameters.includes('v=v1')) continue;
    if (form === 'Table') return tableView(kind, c.req.query('includeObject'), clock);
    if (form === 'PartialObjectMetadata' || form === 'PartialObjectMetadataList') return metadataView;
  }
  throw new ApiError('NotAcceptable', 'this server answers in application/json only');
}
