import { createHash } from 'node:crypto';
import { isRecord, type KubeObject, secrets } from '@isomer/api';
import { APPLIED } from '@isomer/platform-client/spec-marks';
import { structuredPatch } from 'diff';
import { toYaml } from '../output/yaml.ts';
import { canonical, type Fields, valuesAt } from './paths.ts';
import { withoutServerFields } from './read-object.ts';

const CONTEXT_LINES = 3;
const MAX_CHANGED_LINES = 2000;

function summarize(base64: unknown): string {
  const bytes = Buffer.from(String(base64), 'base64');
  return `(${bytes.length} bytes, sha256 ${createHash('sha256').update(bytes).digest('hex').slice(0, 12)})`;
}

const fieldsAt = (object: unknown, pattern: string) =>
  valuesAt(object, pattern)
    .map(({ value }) => value)
    .filter(isRecord);

/** Not even a digest of a Secret's value is shown, since a short one can be guessed from it. */
function linesOf(object: KubeObject | undefined, before?: KubeObject): string {
  if (!object) return '';
  const shown = withoutServerFields(canonical(object) as Fields);
  for (const annotations of fieldsAt(shown, 'metadata.annotations')) delete annotations[APPLIED];
  for (const archive of fieldsAt(shown, 'spec.*')) if (archive.literal) archive.literal = summarize(archive.literal);
  for (const data of fieldsAt(shown, 'binaryData')) {
    for (const key of Object.keys(data)) data[key] = summarize(data[key]);
  }
  const [earlier = {}] = fieldsAt(before, 'data');
  for (const data of object.kind === secrets.kind ? fieldsAt(shown, 'data') : []) {
    for (const key of Object.keys(data)) {
      data[key] = Object.hasOwn(earlier, key) && earlier[key] !== data[key] ? '(hidden, changed)' : '(hidden)';
    }
  }
  const { apiVersion: _, kind: __, metadata, ...content } = shown;
  return toYaml({ metadata: canonical(metadata), ...content });
}

/** The changed lines of an object's YAML, each marked with + or -, among a few of the others. */
export function describeChange(current: KubeObject | undefined, next: KubeObject): string[] {
  const [before, after] = [linesOf(current), linesOf(next, current)];
  const patch = structuredPatch('', '', before, after, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MAX_CHANGED_LINES,
  });
  if (!patch) return [`  (more than ${MAX_CHANGED_LINES} lines change)`];
  if (patch.hunks.length === 0) return [`  (only the annotation ${APPLIED} changes)`];
  return patch.hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? ['  …'] : []),
    ...lines.map((line) => `${line[0]} ${line.slice(1)}`),
  ]);
}
