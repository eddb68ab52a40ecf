import { execFile } from 'node:child_process';
import type { KubeObject } from '@isomer/api';
import { QUICK_START } from '../../support/quick-start.ts';
import { CHART, CHECKOUT, kubeconfig, PLATFORM_NAMESPACE, RELEASE } from './target.ts';

export interface RunOptions {
  input?: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a program against the cluster under test. Rejects only if it cannot start or does not end. */
export function attempt(program: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const { input, cwd, timeoutMs = 240_000 } = options;
  // Helm's own variables would win over the kubeconfig.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('HELM_KUBE'));
  const env = { ...Object.fromEntries(inherited), KUBECONFIG: kubeconfig(), ...options.env };
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { env, cwd, timeout: timeoutMs, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => {
        const code = error ? error.code : 0;
        if (typeof code === 'number') resolve({ code, stdout, stderr });
        else reject(error);
      },
    );
    // A program that ends without reading its input says why itself.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Resolves to standard output. A failure's message holds all that the program said. */
export async function run(program: string, args: string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await attempt(program, args, options);
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${code}:\n${stderr}${stdout}`);
  return stdout;
}

export const kubectl = (...args: string[]) => run('kubectl', args);
export const helm = (...args: string[]) => run('helm', args);

/** `kubectl get`, parsed. */
export const get = async (...args: string[]) => JSON.parse(await kubectl('get', ...args, '--output=json'));

/** The built CLI. */
export const isomer = (args: string[], options?: RunOptions) =>
  attempt(
    process.execPath,
    [...QUICK_START, '--disable-warning=ExperimentalWarning', `${CHECKOUT}apps/cli/dist/main.js`, ...args],
    {
      ...options,
      env: { ISOMER_TARGET: 'cluster', ...options?.env },
    },
  );

/** Applies objects, or YAML as it is. */
export function apply(manifests: string | object | object[], namespace?: string): Promise<string> {
  const input =
    typeof manifests === 'string'
      ? manifests
      : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [manifests].flat() });
  return run('kubectl', ['apply', '--filename=-', ...(namespace ? ['--namespace', namespace] : [])], { input });
}

/** Waits for the release's Deployments and its database, or for the Deployments named. */
export async function awaitRollout(...deployments: string[]): Promise<void> {
  const what = deployments.length > 0 ? ['deployment', ...deployments] : ['deployment,statefulset'];
  await kubectl('rollout', 'status', ...what, '--namespace', PLATFORM_NAMESPACE, '--timeout=200s');
}

export async function restart(...deployments: string[]): Promise<void> {
  await kubectl('rollout', 'restart', 'deployment', ...deployments, '--namespace', PLATFORM_NAMESPACE);
  await awaitRollout(...deployments);
}

/** One that is being replaced goes on leading, with its old settings, until it stops. */
async function awaitOldExecutors(): Promise<void> {
  const { items }: { items: KubeObject[] } = await get(
    'pods',
    '--namespace',
    PLATFORM_NAMESPACE,
    '--selector=svc=executor',
  );
  const old = items.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => `pod/${metadata.name}`);
  if (old.length > 0)
    await kubectl('wait', '--for=delete', ...old, '--namespace', PLATFORM_NAMESPACE, '--timeout=100s');
}

/** Upgrades the release with these values over its present ones. Resolves, once rolled out, to what undoes that. */
export async function upgrade(values: object = {}): Promise<() => Promise<void>> {
  const before = await helm('get', 'values', RELEASE, '--namespace', PLATFORM_NAMESPACE, '--output=json');
  const install = async (mode: string, input: string) => {
    await run('helm', ['upgrade', RELEASE, CHART, '--namespace', PLATFORM_NAMESPACE, mode, '--values=-'], { input });
    await awaitRollout();
    await awaitOldExecutors();
  };
  const undo = () => install('--reset-values', before);
  try {
    await install('--reset-then-reuse-values', JSON.stringify(values));
  } catch (error) {
    await undo().catch(() => {});
    throw error;
  }
  return undo;
}
