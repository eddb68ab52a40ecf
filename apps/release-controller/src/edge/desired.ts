import { isDeepStrictEqual } from 'node:util';
import type { HttpTrigger, Stored } from '@isomer/api';
import { labelValue, ownerLabels, TRIGGER_NAME_ANNOTATION } from './ownership.ts';
import { annotationsOf, type EdgeObject, type Provider, type TriggerSpec } from './provider.ts';

/** Which annotations came from the trigger. The rest are other controllers', and stay. */
const COPIED_ANNOTATION = 'isomer.dev/copied-annotations';
const RESERVED_PREFIX = 'isomer.dev/';

/** A pattern is a key, or the start of one followed by `*`. */
export function matchesAny(key: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => (pattern.endsWith('*') ? key.startsWith(pattern.slice(0, -1)) : key === pattern));
}

/** The trigger's annotations that no pattern allows. */
export function forbiddenAnnotations(trigger: TriggerSpec, allowed: readonly string[]): string[] {
  return Object.keys(annotationsOf(trigger)).filter(
    (key) => key.startsWith(RESERVED_PREFIX) || !matchesAny(key, allowed),
  );
}

/** The keys of the annotations that the object has from its trigger. Fission kept no list, so then the trigger says. */
export function copiedAnnotations({ metadata: { annotations = {} } }: EdgeObject, trigger: TriggerSpec): string[] {
  const listed = annotations[COPIED_ANNOTATION]?.split(',');
  return listed ?? Object.keys(annotationsOf(trigger)).filter((key) => Object.hasOwn(annotations, key));
}

/** Whether the object already has one of these annotations from its trigger. */
export function carriesAny({ metadata }: EdgeObject, keys: readonly string[]): boolean {
  return keys.some((key) => !key.startsWith(RESERVED_PREFIX) && Object.hasOwn(metadata.annotations ?? {}, key));
}

function annotationsFor({ metadata, spec }: Stored<HttpTrigger>, existing: Record<string, string> = {}) {
  const wanted = annotationsOf(spec);
  const ours = new Set([COPIED_ANNOTATION, ...(existing[COPIED_ANNOTATION]?.split(',') ?? [])]);
  const copied = Object.keys(wanted).sort().join(',');
  return {
    ...Object.fromEntries(Object.entries(existing).filter(([key]) => !ours.has(key))),
    ...wanted,
    ...(copied && { [COPIED_ANNOTATION]: copied }),
    [TRIGGER_NAME_ANNOTATION]: metadata.name,
  };
}

/** What should be stored at `place`. It is `existing` itself if that needs no change. */
export function desiredObject(
  provider: Provider,
  trigger: Stored<HttpTrigger>,
  place: { namespace: string; name: string },
  existing?: EdgeObject,
): EdgeObject {
  const { type, name = '' } = trigger.spec.functionref;
  const functionName = type === 'workflow' ? '' : labelValue(name);
  const desired = {
    ...existing,
    metadata: {
      ...existing?.metadata,
      ...place,
      labels: { ...existing?.metadata.labels, ...ownerLabels(trigger.metadata), functionName },
      annotations: annotationsFor(trigger, existing?.metadata.annotations),
    },
    spec: provider.specFor(trigger.spec, existing),
  };
  return existing && isDeepStrictEqual(desired, existing) ? existing : desired;
}
