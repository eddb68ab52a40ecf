/** Each is also the name of the Environment that runs it, as for `isomer deploy`. */
export type Language = 'node' | 'python';

/** What the host's root offers. Other versions are accepted too: the Environment decides which one runs. */
export const KINDS = {
  nodejs: { language: 'node', usual: 'nodejs:20', offered: ['nodejs:18', 'nodejs:20', 'nodejs:22', 'nodejs:24'] },
  python: {
    language: 'python',
    usual: 'python:3.10',
    offered: ['python:3', 'python:3.10', 'python:3.11', 'python:3.12', 'python:3.13'],
  },
} as const;

/** Undefined for a kind that cannot run here. `default` becomes a version. */
export function resolveKind(kind: string): { kind: string; language: Language } | undefined {
  const [, family, version] = /^(nodejs|python):(default|\d{1,2}(?:\.\d{1,2})?)$/.exec(kind) ?? [];
  if (family !== 'nodejs' && family !== 'python') return undefined;
  if (family === 'python' && version !== 'default' && !version?.startsWith('3')) return undefined;
  return { kind: version === 'default' ? KINDS[family].usual : kind, language: KINDS[family].language };
}

export const unsupportedKind = (kind: string) =>
  `The specified runtime '${kind.slice(0, 100)}' is not supported by this platform. Valid values are: ` +
  `${Object.values(KINDS)
    .flatMap(({ offered }) => offered)
    .join(', ')}, sequence. ` +
  'Deploy other code as a native function, in an Environment or a container of its own.';

/** OpenWhisk takes whatever is valid base64 for an archive. */
export function decodeCode(code: string): { bytes: Buffer; binary: boolean } {
  const text = code.trim();
  const binary = text.length > 0 && text.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(text.replace(/={1,2}$/, ''));
  return { bytes: binary ? Buffer.from(text, 'base64') : Buffer.from(code), binary };
}
