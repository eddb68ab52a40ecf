import { totalmem } from 'node:os';
import { Problem } from '../../problem.ts';
import type { Template } from '../../revisions/revision.ts';

/** A program on this machine that stands in for a family of runtime images. */
export interface LocalRuntime {
  /** Part of the names of those images, such as `node-env`. */
  imageName: string;
  /** False while `prepare` has to succeed before `command` is of use. */
  readonly isPrepared?: boolean;
  prepare?(onReport?: (report: string) => void): Promise<unknown>;
  command(memoryLimitBytes: number | undefined): string[];
}

/** `ownFlags` are those that this process was given by the same Node. Instances share only its start-up snapshot. */
export function nodeRuntime(nodePath: string, entryFile: string, ownFlags: readonly string[] = []): LocalRuntime {
  const node = [nodePath, ...ownFlags.filter((flag) => flag.startsWith('--snapshot-blob=/'))];
  return {
    imageName: 'node-env',
    command(memoryLimitBytes) {
      if (!memoryLimitBytes) return [...node, entryFile];
      // V8 sizes its heap by the machine, and would not collect garbage before the limit was passed.
      const mebibytes = Math.min(memoryLimitBytes, totalmem()) / 2 ** 20;
      const oldSpace = Math.max(16, Math.floor(mebibytes * 0.7));
      const semiSpace = Math.min(16, Math.max(1, Math.floor(mebibytes / 32)));
      return [...node, `--max-old-space-size=${oldSpace}`, `--max-semi-space-size=${semiSpace}`, entryFile];
    },
  };
}

export function runtimeFor(runtimes: readonly LocalRuntime[], { environment }: Template): LocalRuntime {
  const { image } = environment.spec.runtime;
  const runtime = runtimes.find(({ imageName }) => image.toLowerCase().includes(imageName));
  if (runtime) return runtime;
  const known = runtimes.map(({ imageName }) => `"${imageName}"`).join(' or ');
  throw new Problem(
    'RuntimeUnavailable',
    `Environment "${environment.metadata.name}" has the image "${image}", and standalone runs no images. Use one whose name contains ${known}, which selects a built-in runtime.`,
  );
}
