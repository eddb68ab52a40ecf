import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';
import { FIELD_NAMES, isFieldName } from './fields.ts';

/** A Secret made from a file ends with a line break, which no header can carry. */
const token = () => setting.optionalText().transform((text) => text?.trim() || undefined);

const isMapping = (pair: string) => /^[^=]+=[^=]+$/.test(pair) && isFieldName(pair.split('=', 1)[0] ?? '');

export const gatewaySettings = namespaceSettings.extend({
  INGEST_TOKEN: token(),
  /** Also accepted, while gateways move to a new one. */
  INGEST_TOKEN_OLD: token(),
  /** What is behind the gateway in the logs-only mode. Only Isomer's router keeps functions from setting its headers. */
  INGEST_ROUTER: z.enum(['fission', 'isomer'], 'expected fission or isomer').default('fission'),
  INGEST_FIELDS: setting
    .list([])
    .refine((pairs) => pairs.every(isMapping), `expected FIELD=KEY pairs, with fields among ${FIELD_NAMES.join(', ')}`),
  INGEST_PATH_PREFIXES: setting
    .list(['/fission-function/', '/v1/'])
    .refine((prefixes) => prefixes.every((prefix) => /^\/(.*\/)?$/.test(prefix)), 'each must begin and end with /'),
  /** A body is never held whole. It is generous because callers choose how long their headers, and so the entries, are. */
  INGEST_MAX_BODY_BYTES: setting.integer(2 ** 30, 1024),
  INGEST_MAX_ENTRIES: setting.integer(50_000, 1),
  INGEST_MAX_BODIES: setting.integer(32, 1),
  /** For each reason, so that a flood of one kind leaves room for the others. */
  INGEST_QUARANTINE_SIZE: setting.integer(10_000, 1),
});

export type GatewaySettings = z.output<typeof gatewaySettings>;
