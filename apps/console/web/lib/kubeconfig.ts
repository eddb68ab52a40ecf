import { parseYaml } from '@isomer/service/yaml';

export interface TokenContext {
  name: string;
  server: string | undefined;
  namespace: string | undefined;
  token: string;
}

const field = (value: unknown, name: string): unknown =>
  value instanceof Object ? Reflect.get(value, name) : undefined;
const text = (value: unknown) => (typeof value === 'string' && value.trim()) || undefined;
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function parsed(source: string): unknown {
  try {
    // Every scalar is a string here, so a namespace called 123 stays one. Warnings would quote the file in the log.
    return parseYaml(source, { schema: 'failsafe', logLevel: 'error' });
  } catch {
    // The parser's message quotes the file, and so perhaps a key.
    throw new Error('This file is not a kubeconfig: it is not one document of YAML or JSON.');
  }
}

/** The contexts whose user has a token, with the current one first. */
export function tokenContextsOf(source: string): TokenContext[] {
  const config = parsed(source);
  const named = (kind: string, name: unknown) =>
    field(
      list(field(config, `${kind}s`)).find((entry) => field(entry, 'name') === name),
      kind,
    );
  const contexts = list(field(config, 'contexts'));
  if (contexts.length === 0) throw new Error('This file is not a kubeconfig: it has no contexts.');

  const found = contexts.flatMap((entry) => {
    const context = field(entry, 'context');
    const token = text(field(named('user', field(context, 'user')), 'token'));
    const server = text(field(named('cluster', field(context, 'cluster')), 'server'));
    const name = text(field(entry, 'name')) ?? '';
    return token ? [{ name, server, token, namespace: text(field(context, 'namespace')) }] : [];
  });
  if (found.length === 0) {
    throw new Error(
      'This kubeconfig holds no token. With a certificate, a token file or a login plugin, run “isomer console” instead.',
    );
  }
  const isCurrent = ({ name }: TokenContext) => Number(name === field(config, 'current-context'));
  return found.toSorted((a, b) => isCurrent(b) - isCurrent(a));
}

/** Windows PowerShell saves a command's output as UTF-16. */
export function decodeFile(bytes: Uint8Array): string {
  const encoding = { 255: 'utf-16le', 254: 'utf-16be' }[bytes[0] ?? 0] ?? 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}
