import { RUNTIME_VARIABLES } from '@isomer/protocol/runtime';

export interface Settings {
  /** Undefined is every address, of both families. */
  host: string | undefined;
  port: number;
  codeDirectory: string;
  controlToken: string | undefined;
  /** The folder that stands in for each of `/secrets` and `/configs`, where there is one. */
  mounts: Mounts;
  pingIntervalMs: number;
}

export type Mounts = readonly { path: string; directory: string }[];

const { host, port, codeDirectory, controlToken, secretsDirectory, configsDirectory } = RUNTIME_VARIABLES;
const DEFAULT_BODY_LIMIT = 32 * 1024 * 1024;
const SIZE = /^(\d+(?:\.\d+)?) *(?:([kmg])i?)?b?$/;

/** The longest delay that a timer accepts. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

/** Reads the runtime's own variables, and removes those that are no business of a function's. */
export function takeSettings(environment: NodeJS.ProcessEnv): Settings {
  const mounts = [
    { path: '/secrets', directory: environment[secretsDirectory] ?? '' },
    { path: '/configs', directory: environment[configsDirectory] ?? '' },
  ];
  const settings = {
    host: environment[host] || undefined,
    port: parsePort(environment[port]),
    codeDirectory: environment[codeDirectory] || '/userfunc',
    controlToken: environment[controlToken] || undefined,
    mounts: mounts.filter(({ directory }) => directory !== ''),
    pingIntervalMs: parsePingInterval(environment.TIMEOUT),
  };
  removeControlVariables(environment);
  return settings;
}

export function removeControlVariables(environment: NodeJS.ProcessEnv): void {
  for (const name of [host, port, codeDirectory, controlToken]) delete environment[name];
}

function parsePort(text: string | undefined): number {
  // A Service named "runtime" makes Kubernetes set the variable to its URL in every pod of the namespace.
  if (!text || /^(tcp|udp|sctp):\/\//.test(text)) return 8888;
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new Error(`${port} must be a number from 0 to 65535, not ${JSON.stringify(text)}.`);
}

/** Fission's name for this is so common that a value meant for something else must not stop the runtime. */
function parsePingInterval(text: string | undefined): number {
  const ms = Number(text);
  return ms >= 1 && ms <= MAX_DELAY_MS ? ms : 60_000;
}

/** Units are powers of 1024, as in Express. */
export function parseBodyLimit(text: string | undefined): number {
  if (!text?.trim()) return DEFAULT_BODY_LIMIT;
  const [, amount, unit] = SIZE.exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.floor(Number(amount) * 1024 ** (unit ? 'kmg'.indexOf(unit) + 1 : 0));
  if (bytes >= 1) return bytes;
  throw new Error(`BODY_PARSER_LIMIT must be a size such as 500kb or 64mb, not ${JSON.stringify(text)}.`);
}
