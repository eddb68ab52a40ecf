import { type Problems, problem, quote } from '../problem.ts';
import type { Environment } from '../shapes/environment.ts';
import { immutable } from './common.ts';
import { overrideSafety } from './pod-safety.ts';

export function* environmentRules({ metadata, spec }: Environment, previous: Environment | undefined): Problems {
  if (previous) yield* immutable('spec.version', spec.version, previous.spec.version);
  for (const part of ['runtime', 'builder'] as const) yield* overrideSafety(`spec.${part}`, spec[part]);
  for (const [index, { name, image, command }] of (spec.runtime.podspec?.containers ?? []).entries()) {
    // Under another name it would be a second runtime, fighting the first for its port.
    if (image !== spec.runtime.image || command?.length || name === metadata.name) continue;
    yield problem(
      `spec.runtime.podspec.containers[${index}].name`,
      `must be ${quote(metadata.name)}, because it runs the runtime image; rename it, or give it a command`,
    );
  }
}
