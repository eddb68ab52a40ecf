import { type Problems, problem } from '../problem.ts';
import { RELEASE_LABELS } from '../releases.ts';
import type { Archive, Package } from '../shapes/package.ts';
import { immutable, sameNamespace } from './common.ts';

/** The most code that a Package holds itself. More goes to storage. */
export const MAX_LITERAL_BYTES = 256 * 1024;

function* archiveRules(field: string, { literal = '', url, oci, checksum }: Archive = {}): Problems {
  const bytes = Buffer.byteLength(literal, 'base64');
  if (bytes > MAX_LITERAL_BYTES) {
    const advice = 'upload the archive, as "isomer pkg create" does, and set url instead';
    yield problem(`${field}.literal`, `holds ${bytes} bytes, over the limit of ${MAX_LITERAL_BYTES}; ${advice}`);
  }
  if (oci && url) yield problem(field, 'has both oci and url; keep one');
  if ((checksum?.type || checksum?.sum) && checksum.type !== 'sha256') {
    yield problem(`${field}.checksum.type`, 'must be "sha256"');
  }
}

export const COPY_ADVICE = "is immutable in a version's copy; update the function's own package";

export function* packageRules({ metadata, spec }: Package, previous?: Package): Problems {
  if (previous?.metadata.labels?.[RELEASE_LABELS.copyOf] !== undefined) {
    for (const { field } of immutable('spec', spec, previous.spec)) yield problem(field, COPY_ADVICE);
  }
  yield* sameNamespace('spec.environment.namespace', spec.environment.namespace, metadata);
  yield* archiveRules('spec.source', spec.source);
  yield* archiveRules('spec.deployment', spec.deployment);
}
