import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ApiObject, Kind, Ref } from '../kinds.ts';
import type { Admitted } from '../objects/admission.ts';
import { readPage } from '../objects/pages.ts';
import { select } from '../objects/selection.ts';
import { describeUnknownFields } from '../objects/writer.ts';
import { detailsOf } from '../status.ts';
import { readDocument, readPatch } from './body.ts';
import type { Backend, Call } from './context.ts';
import { parseDeleteOptions, parseReadQuery, parseWriteQuery } from './options.ts';
import { jsonResponse } from './response.ts';
import { type View, viewFor } from './view.ts';

const DELETIONS_PER_TURN = 100;

function answer(view: View, { object, unknownFields }: Admitted, warn: boolean, status = 200): Response {
  const response = jsonResponse(view.object(JSON.stringify(object)), status);
  for (const text of warn ? describeUnknownFields(unknownFields) : []) {
    response.headers.append('warning', `299 - ${JSON.stringify(text.replaceAll(/[^ -~]/g, '?'))}`);
  }
  return response;
}

export async function createObject(
  c: Call,
  backend: Backend,
  kind: Kind,
  namespace: string | undefined,
): Promise<Response> {
  const view = viewFor(c, kind, backend.clock);
  const options = parseWriteQuery(c);
  const body = await readDocument(c.env.incoming, backend.limits.bodyBytes);
  return answer(view, backend.writer.create(kind, namespace, body, options), options.warn, 201);
}

export async function replaceObject(
  c: Call,
  backend: Backend,
  kind: Kind,
  ref: Ref,
  status: boolean,
): Promise<Response> {
  const view = viewFor(c, kind, backend.clock);
  const options = { ...parseWriteQuery(c), status };
  const body = await readDocument(c.env.incoming, backend.limits.bodyBytes);
  return answer(view, backend.writer.replace(kind, ref, body, options), options.warn);
}

export async function patchObject(c: Call, backend: Backend, kind: Kind, ref: Ref, status: boolean): Promise<Response> {
  const view = viewFor(c, kind, backend.clock);
  const options = { ...parseWriteQuery(c), status };
  const apply = await readPatch(c.env.incoming, kind, backend.limits.bodyBytes);
  return answer(view, backend.writer.patch(kind, ref, apply, options), options.warn);
}

function success(details?: object): Response {
  return jsonResponse(JSON.stringify({ kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details }));
}

export async function deleteObject(c: Call, { writer, limits }: Backend, kind: Kind, ref: Ref): Promise<Response> {
  const options = parseDeleteOptions(c, await readDocument(c.env.incoming, limits.bodyBytes));
  const { object, gone } = writer.delete(kind, ref, options);
  return gone
    ? success({ ...detailsOf(kind, ref.name), uid: object.metadata.uid })
    : jsonResponse(JSON.stringify(object));
}

export async function deleteCollection(
  c: Call,
  backend: Backend,
  kind: Kind,
  namespace: string | undefined,
): Promise<Response> {
  const { store, writer, limits } = backend;
  const selection = select(kind, { ...parseReadQuery(c), namespace });
  const options = parseDeleteOptions(c, await readDocument(c.env.incoming, limits.bodyBytes));
  for (let afterKey = ''; ; await nextTurn()) {
    const cursor = { revision: store.revision, afterKey };
    const { rows, next } = readPage(store, selection, cursor, { ...limits, pageItems: DELETIONS_PER_TURN });
    const objects = rows.map(({ json }): ApiObject => JSON.parse(json));
    store.transaction(() => {
      for (const { metadata } of objects) writer.delete(kind, metadata, options);
    });
    if (!next) return success();
    afterKey = next.afterKey;
  }
}
