import { join } from 'node:path';
import {
  FETCHER_PORT,
  FETCHER_STATE_FOLDER,
  FETCHER_VARIABLES,
  type FetcherMode,
  type KEY_VARIABLES,
  keyDigest,
  POD_FOLDERS,
  RUNTIME_PORT,
} from '@isomer/protocol/fetcher';
import { util } from './builtins.ts';

export type Folders = Record<keyof typeof POD_FOLDERS | 'state', string>;

export interface Settings {
  podUid: string;
  namespace: string;
  mode: FetcherMode;
  /** The current key, then the old one during a rotation. */
  fetcherKeys: Buffer[];
  storageKeys: Buffer[];
  storageUrl: string;
  /** Undefined is every address, of both families. */
  host: string | undefined;
  port: number;
  runtimePort: number;
  folders: Folders;
}

const MODES: readonly FetcherMode[] = ['pool', 'shared', 'dedicated'];
const HEX_KEY = /^[0-9a-f]{64}$/i;

/** For running outside a pod. They are not variables, since a Service named "fetcher" would set `FETCHER_PORT`. */
const FLAGS = {
  host: { type: 'string' },
  port: { type: 'string', default: String(FETCHER_PORT) },
  'runtime-port': { type: 'string', default: String(RUNTIME_PORT) },
  root: { type: 'string', default: '/' },
} as const;

export function foldersUnder(root: string): Folders {
  return {
    code: join(root, POD_FOLDERS.code),
    secrets: join(root, POD_FOLDERS.secrets),
    configs: join(root, POD_FOLDERS.configs),
    state: join(root, FETCHER_STATE_FOLDER),
  };
}

/** A pod that is made during a rotation outlasts it, and must not go on accepting the key that was given up. */
function named(keys: Buffer[], digest: string | undefined): Buffer[] {
  const own = keys.find((key) => keyDigest(key) === digest);
  return own ? [own] : keys;
}

/** Reports every bad setting at once. */
export function parseSettings(variables: NodeJS.ProcessEnv, args: string[]): Settings {
  const { values: flags } = util.parseArgs({ args, options: FLAGS });
  const problems: string[] = [];
  const text = (name: string, expected: string, isValid = (value: string) => value !== '') => {
    const value = variables[name]?.trim() ?? '';
    if (!isValid(value)) problems.push(`${name} must be ${expected}.`);
    return value;
  };
  const keys = (current: keyof typeof KEY_VARIABLES, old: keyof typeof KEY_VARIABLES) =>
    (variables[old]?.trim() ? [current, old] : [current])
      .map((name) => text(name, "the namespace's key, as 64 hex digits", (value) => HEX_KEY.test(value)))
      .map((hex) => Buffer.from(hex, 'hex'));
  const port = (flag: 'port' | 'runtime-port') => {
    if (!/^\d+$/.test(flags[flag]) || Number(flags[flag]) > 65_535) problems.push(`--${flag} must be 0 to 65535.`);
    return Number(flags[flag]);
  };
  const isMode = (value: string) => MODES.some((mode) => mode === value);
  const isHttpUrl = (value: string) => /^https?:$/.test(URL.parse(value)?.protocol ?? '');
  const settings = {
    podUid: text(FETCHER_VARIABLES.podUid, "the pod's UID"),
    namespace: text(FETCHER_VARIABLES.podNamespace, "the pod's namespace"),
    mode: text(FETCHER_VARIABLES.mode, `one of ${MODES.join(', ')}`, isMode) as FetcherMode,
    fetcherKeys: named(keys('FISSION_FETCHER_KEY', 'FISSION_FETCHER_KEY_OLD'), variables[FETCHER_VARIABLES.keyDigest]),
    storageKeys: keys('FISSION_STORAGE_KEY', 'FISSION_STORAGE_KEY_OLD'),
    storageUrl: text(FETCHER_VARIABLES.storageUrl, 'an http or https URL', isHttpUrl).replace(/\/+$/, ''),
    host: flags.host,
    port: port('port'),
    runtimePort: port('runtime-port'),
    folders: foldersUnder(flags.root),
  };
  if (problems.length > 0) throw new Error(problems.join(' '));
  return settings;
}
