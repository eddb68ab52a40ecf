import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { parseYaml } from '@isomer/service/yaml';
import { type Cluster, type Context, KubeConfig, type User } from '@kubernetes/client-node';

export interface Selection {
  context: Context;
  cluster: Cluster;
  user: User;
}

interface Search {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  variables: Readonly<Record<string, string | undefined>>;
}

interface RawConfig {
  users?: { user?: { tokenFile?: string; 'auth-provider'?: object; exec?: { command?: string } } }[] | null;
}

/** Fills in what kubectl understands and the library does not: `tokenFile`, and a plugin path relative to the file. */
function withKubectlFields(raw: RawConfig, directory: string): RawConfig {
  for (const { user } of raw.users ?? []) {
    if (user?.tokenFile) {
      user['auth-provider'] = { name: 'tokenFile', config: { tokenFile: resolve(directory, user.tokenFile) } };
    }
    if (user?.exec?.command?.includes('/')) user.exec.command = resolve(directory, user.exec.command);
  }
  return raw;
}

async function loadFile(file: string): Promise<KubeConfig> {
  const directory = dirname(resolve(file));
  try {
    // Pretty errors quote the line at fault, which may hold a token.
    const raw = parseYaml(await readFile(file, 'utf8'), { prettyErrors: false, merge: true, uniqueKeys: false }) ?? {};
    if (typeof raw !== 'object') throw new Error('it is not a YAML mapping');
    const config = new KubeConfig();
    config.loadFromString(JSON.stringify(withKubectlFields(raw, directory)));
    config.makePathsAbsolute(directory);
    return config;
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') throw noKubeconfig([file]);
    throw new PlatformError('INVALID_KUBECONFIG', `Cannot read the kubeconfig ${file}: ${describeError(cause)}.`, {
      hint: 'Correct that file, or choose another.',
      cause,
    });
  }
}

function noKubeconfig(files: readonly string[]): PlatformError {
  return new PlatformError('NO_KUBECONFIG', `There is no kubeconfig at ${files.join(' or ')}.`, {
    hint: "Set KUBECONFIG to the path of your cluster's kubeconfig.",
  });
}

/** As in kubectl, a file that was named outright must exist, while missing ones in KUBECONFIG are passed over. */
async function loadConfigs({ kubeconfig, variables }: Search): Promise<KubeConfig[]> {
  if (kubeconfig) return [await loadFile(kubeconfig)];
  const listed = variables.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = listed.length > 0 ? listed : [join(variables.HOME || homedir(), '.kube', 'config')];
  const present = candidates.filter((file) => existsSync(file));
  if (present.length > 0) return Promise.all(present.map(loadFile));
  if (listed.length > 0 || !variables.KUBERNETES_SERVICE_HOST) throw noKubeconfig(candidates);
  const inCluster = new KubeConfig();
  inCluster.loadFromCluster();
  return [inCluster];
}

function unknownContext(name: string | undefined, contexts: readonly Context[]): PlatformError {
  const known = [...new Set(contexts.map((context) => context.name))];
  const message = name ? `The kubeconfig has no context "${name}".` : 'The kubeconfig has no current context.';
  const hint = known.length > 0 ? `Choose one of: ${known.join(', ')}.` : 'Add one, or choose another kubeconfig.';
  return new PlatformError('UNKNOWN_CONTEXT', message, { hint });
}

/** Of several files, the first to define a name wins, as in kubectl. The library's own merge refuses repeated names. */
export async function selectContext(search: Search): Promise<Selection> {
  const configs = await loadConfigs(search);
  const contexts = configs.flatMap((config) => config.contexts);
  const wanted = search.context || configs.map((config) => config.currentContext).find(Boolean);
  const context = contexts.find(({ name }) => name === wanted);
  if (!context) throw unknownContext(wanted, contexts);

  const cluster = configs.flatMap((config) => config.clusters).find(({ name }) => name === context.cluster);
  const user = context.user
    ? configs.flatMap((config) => config.users).find(({ name }) => name === context.user)
    : { name: 'anonymous' };
  if (cluster && user) return { context, cluster, user };
  const missing = cluster ? `user "${context.user}"` : `cluster "${context.cluster}"`;
  throw new PlatformError('INVALID_KUBECONFIG', `Context "${context.name}" names ${missing}, which is not defined.`, {
    hint: 'Add it to the kubeconfig, or choose another context.',
  });
}
