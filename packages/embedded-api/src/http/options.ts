import { z } from 'zod';
import type { DeleteOptions } from '../objects/writer.ts';
import { parseRequest } from '../status.ts';
import type { Call } from './context.ts';

const flag = z.string().transform((text) => !['0', 'false'].includes(text.toLowerCase()));
const count = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a whole number')
  .transform(Number);

const readQuery = z
  .object({
    watch: flag,
    labelSelector: z.string(),
    fieldSelector: z.string(),
    resourceVersion: count,
    resourceVersionMatch: z.enum(['Exact', 'NotOlderThan']),
    limit: count,
    continue: z.string(),
    timeoutSeconds: count,
    allowWatchBookmarks: flag,
    sendInitialEvents: flag,
  })
  .partial();

const writeQuery = z.object({
  dryRun: z.literal('All').optional(),
  fieldValidation: z.enum(['Strict', 'Warn', 'Ignore']).default('Warn'),
});

const propagationPolicy = z.enum(['Background', 'Foreground', 'Orphan']).nullish();
const deleteQuery = z.object({ dryRun: writeQuery.shape.dryRun, propagationPolicy, orphanDependents: flag.optional() });

const deleteBody = z.object({
  dryRun: z.array(z.literal('All')).nullish(),
  propagationPolicy,
  orphanDependents: z.boolean().nullish(),
  preconditions: z.object({ uid: z.string().nullish(), resourceVersion: z.string().nullish() }).nullish(),
});

export type ReadQuery = z.output<typeof readQuery>;

/** Clients send an empty parameter for one that is not set. */
function queryOf(c: Call): unknown {
  return Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== ''));
}

export function parseReadQuery(c: Call): ReadQuery {
  return parseRequest(readQuery, queryOf(c), 'list options');
}

export function parseWriteQuery(c: Call): { dryRun: boolean; strict: boolean; warn: boolean } {
  const { dryRun, fieldValidation } = parseRequest(writeQuery, queryOf(c), 'write options');
  return { dryRun: dryRun !== undefined, strict: fieldValidation === 'Strict', warn: fieldValidation === 'Warn' };
}

/** The options may come in the query or in the body. */
export function parseDeleteOptions(c: Call, body: unknown): DeleteOptions {
  const inQuery = parseRequest(deleteQuery, queryOf(c), 'delete options');
  const inBody = parseRequest(deleteBody, body ?? {}, 'delete options');
  const orphan = inBody.orphanDependents ?? inQuery.orphanDependents;
  return {
    dryRun: Boolean(inBody.dryRun?.length || inQuery.dryRun),
    policy: inBody.propagationPolicy ?? inQuery.propagationPolicy ?? (orphan ? 'Orphan' : undefined),
    preconditions: inBody.preconditions,
  };
}
