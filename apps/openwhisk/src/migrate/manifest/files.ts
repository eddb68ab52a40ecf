import { posix } from 'node:path';
import { isRecord } from '@isomer/api';
import type { Variables } from '@isomer/service';
import type { Inventory } from '../inventory.ts';
import { resolveInput, resolveValue, type Scope, type Values } from './inputs.ts';
import type { Path, YamlFile } from './shape.ts';

export interface ManifestSource {
  manifest: YamlFile;
  deployment?: YamlFile | undefined;
  variables: Variables;
  /** Goes before the namespaces that the files name. */
  namespace?: string | undefined;
  /** For packages that name none. */
  usualNamespace: string;
  /** Whether a migration wrote this folder, which has secrets and is no part of any action. */
  isOutput: (path: string) => boolean;
}

const childAt = (root: unknown, path: Path) => path.reduce((at, step) => (isRecord(at) ? at[step] : undefined), root);

function packagesPathOf({ value }: YamlFile): Path {
  return Object.keys(childAt(value, ['packages']) ?? {}).length > 0 ? ['packages'] : ['project', 'packages'];
}

/** The manifest and the deployment file as one. */
export class Files {
  readonly problems: string[] = [];
  readonly #source: ManifestSource;
  readonly #inventory: Inventory;

  constructor(source: ManifestSource, inventory: Inventory) {
    this.#source = source;
    this.#inventory = inventory;
  }

  scope(outer: Values, file = this.#source.manifest): Scope {
    const onUnset = (name: string) => {
      // Text that only happens to start with a dollar sign may be a password.
      const subject = /^[A-Z_][A-Z\d_]*$/.test(name) ? `variable ${name}` : 'a variable';
      this.#inventory.note(subject, `${posix.basename(file.path)} uses it and it is not set, so it counts as empty.`);
    };
    return { file, variables: this.#source.variables, outer, onUnset };
  }

  /** The entries of a mapping, the deployment file's last. `path` starts at a package, or is null for the project. */
  #entries(path: Path | null, field: string, outer: Values) {
    return [this.#source.manifest, this.#source.deployment].flatMap((file) => {
      if (!file) return [];
      const at = [...(path ? [...packagesPathOf(file), ...path] : ['project']), field];
      const entries = Object.entries(childAt(file.value, at) ?? {});
      return entries.map(([key, given]) => ({ key, given, at: [...at, key], scope: this.scope(outer, file) }));
    });
  }

  inputs(path: Path | null, outer: Values): Values {
    const entries = this.#entries(path, 'inputs', outer);
    const inputs = new Map(entries.map((entry) => [entry.key, entry]));
    return Object.fromEntries(
      inputs.values().map(({ key, given, at, scope }) => {
        const { value, problem } = resolveInput(given, at, scope);
        // A package's or the project's input that has no value takes that of the variable of its name.
        const fallback = (path?.length ?? 0) <= 1 && value === '' && scope.variables[key];
        if (typeof fallback === 'string' && fallback) return [key, fallback];
        if (problem) this.problems.push(problem);
        return [key, value];
      }),
    );
  }

  annotations(path: Path, outer: Values): Values {
    const entries = this.#entries(path, 'annotations', outer);
    return Object.fromEntries(entries.map(({ key, given, at, scope }) => [key, resolveValue(given, at, scope)]));
  }

  complain(path: Path, problem: string): void {
    const { manifest } = this.#source;
    this.problems.push(`${manifest.where([...packagesPathOf(manifest), ...path])}: ${problem}`);
  }
}
