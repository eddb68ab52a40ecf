// The values of `inputs`, by wskdeploy's rules.
import { isRecord } from '@isomer/api';
import type { Variables } from '@isomer/service';
import { parseJson } from '../../json.ts';
import type { Path, YamlFile } from './shape.ts';

const ZEROS: Record<string, unknown> = { string: '', integer: 0, float: 0, boolean: false, json: {} };
const LONG_FORM = new Set(['type', 'value', 'default', 'required', 'description', 'status', 'schema']);
/** YAML 1.1, which wskdeploy reads, has these for booleans unless they are quoted. */
const OLD_BOOLEAN = /^(?:(y|Y|yes|Yes|YES|on|On|ON)|n|N|no|No|NO|off|Off|OFF)$/;

export type Values = Record<string, unknown>;

export interface Scope {
  file: YamlFile;
  variables: Variables;
  /** The inputs of the project and the package, which stand in for variables that are not set. */
  outer: Values;
  onUnset(name: string): void;
}

const own = <T>(values: Record<string, T>, name: string) => (Object.hasOwn(values, name) ? values[name] : undefined);

/** A `$` inside other text, as in a password, stays unless the text also has a `${…}`. */
export function interpolate(text: string, { variables, outer, onUnset }: Scope): string {
  if (!text.startsWith('$') && !text.includes('${')) return text;
  return text.replace(
    /\$(\$\{[^${}]+\})|\$\{([^${}]+)\}|\$([^${}]+)/g,
    (_, literal?: string, braced?: string, bare = '') => {
      if (literal) return literal;
      const name: string = braced ?? bare;
      const value = own(variables, name) || own(outer, name);
      if (value === undefined) onUnset(name);
      return typeof value === 'object' ? JSON.stringify(value) : String(value ?? '');
    },
  );
}

export function resolveValue(value: unknown, path: Path, scope: Scope): unknown {
  if (Array.isArray(value)) return value;
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, resolveValue(child, [...path, key], scope)]),
    );
  }
  if (typeof value !== 'string') return value;
  const old = OLD_BOOLEAN.exec(value);
  return old && scope.file.isBare(path) ? old[1] !== undefined : interpolate(value, scope);
}

export interface Input {
  value: unknown;
  /** What is wrong with it, unless the deployment file gives another value. */
  problem?: string | undefined;
}

export function resolveInput(given: unknown, path: Path, scope: Scope): Input {
  if (typeof given === 'string' && Object.hasOwn(ZEROS, given)) return { value: ZEROS[given] };
  if (!isRecord(given) || !Object.keys(given).every((key) => LONG_FORM.has(key))) {
    return { value: resolveValue(given ?? '', path, scope) };
  }
  const at = `${scope.file.where(path)}: input "${path.at(-1)}"`;
  const { type = Object.keys(given).length === 0 ? 'json' : 'string', required } = given;
  const zero = own(ZEROS, String(type));
  if (zero === undefined)
    return { value: '', problem: `${at} has an unknown type. Use ${Object.keys(ZEROS).join(', ')}.` };
  const field = given.value === undefined || given.value === null ? 'default' : 'value';
  const value = resolveValue(given[field] ?? zero, [...path, field], scope);
  if (type === 'json' && typeof value === 'string') return { value: parseJson(value) ?? value };
  const isMissing = required === true && (value === '' || (given[field] ?? undefined) === undefined);
  return {
    value,
    problem: isMissing
      ? `${at} is required. Give it a value here, in the deployment file or in its variable.`
      : undefined,
  };
}
