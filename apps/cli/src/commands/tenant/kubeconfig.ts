import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { configMaps } from '@isomer/api';
import { serviceAccounts } from '@isomer/controller/cluster-kinds';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { DEVELOPER_ACCOUNT } from '@isomer/protocol/tenant-api';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { text, toggle, type Values } from '../../framework/flags.ts';
import { readUserFile } from '../../input/files.ts';
import { serialize } from '../../output/formats.ts';
import { duration, usageError } from '../../resources/shared-flags.ts';
import { find } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';
import { isAdmitted, mustHaveTenant, namespaceOperand, tenantTargetToChange } from '../../tenants/find.ts';

const DEFAULT_LIFE_MS = 24 * 3_600_000;
/** Kubernetes issues none for less. */
const SHORTEST_LIFE_MS = 600_000;
const MAX_BUNDLE_BYTES = 1024 * 1024;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----/g;

const flags = {
  output: text('file', 'where to write it, or - for standard output (default: NAMESPACE.kubeconfig)', { short: 'o' }),
  force: toggle('replace that file if it exists'),
  duration: duration('how long it works, at least 10m (default: 24h)'),
  server: text('url', "the API server's address as the customer reaches it (default: yours)"),
  'certificate-authority': text('file', "who signed that address's certificate (default: as in your kubeconfig)"),
};

function serverFor({ client, terminal }: Target, chosen: string | undefined): string {
  const url = URL.parse(chosen ?? client.server);
  if (url?.protocol !== 'https:') {
    throw usageError('A token must not travel without TLS.', "Give --server the API server's https:// address.");
  }
  if (!chosen && /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname)) {
    terminal.warn(`${url.host} leads to the cluster only from this machine. Give --server for use elsewhere.`);
  }
  // Without the user and password that an address may hold.
  return url.origin + url.pathname.replace(/\/$/, '');
}

/** Undefined where the system's authorities vouch for the server. */
async function authorityFor(target: Target, file: string | undefined): Promise<string | undefined> {
  const { ca, rejectUnauthorized } = (await target.client.connection()).tls;
  if (!file && !ca && rejectUnauthorized) return undefined;
  const ofCluster = async () => (await find(target, configMaps, 'kube-root-ca.crt'))?.data?.['ca.crt'];
  const bundle = file ? String(await readUserFile(file, MAX_BUNDLE_BYTES)) : (ca ?? (await ofCluster()));
  // A bundle may hold a private key too.
  const certificates = bundle?.match(CERTIFICATE);
  if (certificates) return `${certificates.join('\n')}\n`;
  const problem = file ? `${file} holds no PEM certificate.` : "The cluster's certificate authority is not known.";
  throw usageError(problem, 'Give --certificate-authority a file with its certificate.');
}

async function clusterFor(target: Target, given: Values<typeof flags>) {
  const server = serverFor(target, given.server);
  const authority = await authorityFor(target, given['certificate-authority']);
  return {
    server,
    'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    'tls-server-name': given.server ? undefined : (await target.client.connection()).tls.servername,
  };
}

function notOnboarded(namespace: string, cause?: unknown): PlatformError {
  const hint = `See why with \`isomer tenant status ${namespace}\`.`;
  return new PlatformError('NOT_READY', `The tenant of "${namespace}" has no account to give out.`, { hint, cause });
}

async function requestToken({ client, namespace }: Target, lifeMs: number) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${DEVELOPER_ACCOUNT}/token`;
  const spec = { expirationSeconds: Math.ceil(lifeMs / 1000) };
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec };
  type Issued = { status: { token: string; expirationTimestamp: string } };
  try {
    return (await client.request<Issued>({ method: 'POST', kind: serviceAccounts, path, body })).status;
  } catch (error) {
    throw errorCode(error) === 'NOT_FOUND' ? notOnboarded(namespace, error) : error;
  }
}

/** A new file, because one that exists would keep its permissions. */
async function writePrivately(file: string, content: string, replaces: boolean | undefined): Promise<void> {
  try {
    if (replaces) await rm(file, { force: true });
    await writeFile(file, content, { flag: 'wx', mode: 0o600 });
  } catch (cause) {
    const hint = 'Give --output a new file in a folder that you can write to.';
    throw new PlatformError('UNWRITABLE', `Cannot write ${file} (${describeError(cause)}).`, { hint, cause });
  }
}

export const kubeconfig = command({
  name: 'kubeconfig',
  summary: "Write a kubeconfig that opens a tenant's namespace and nothing else",
  details: 'It holds none of your own credentials, and works until it expires or the tenant is disabled.',
  examples: [
    'tenant kubeconfig acme',
    'tenant kubeconfig acme --duration 720h --server https://k8s.example.com -o ada.yaml',
  ],
  operands: namespaceOperand,
  flags,
  async run(session, given, operands) {
    const lifeMs = given.duration ?? DEFAULT_LIFE_MS;
    if (lifeMs < SHORTEST_LIFE_MS) throw usageError('--duration is too short.', 'Kubernetes takes 10m or more.');
    const target = await tenantTargetToChange(session, operands);
    const { namespace, platformNamespace, terminal } = target;
    if (target.kind === 'standalone') {
      const message = 'Standalone has no RBAC: its one token opens every namespace, so there is none to give a tenant.';
      throw new PlatformError('NEEDS_CLUSTER', message, {
        hint: `Use a cluster for customers who deploy. Those who only call need \`isomer apikey create NAME -n ${namespace}\`.`,
      });
    }
    const file = given.output || `${namespace}.kubeconfig`;
    if (file !== '-' && !given.force && existsSync(file)) {
      throw usageError(`${file} exists.`, 'Give another --output, or add --force to replace it.');
    }
    const tenant = await mustHaveTenant(target);
    if (!isAdmitted(tenant) || tenant.metadata.deletionTimestamp) throw notOnboarded(namespace);
    const cluster = await clusterFor(target, given);
    const { token, expirationTimestamp } = await requestToken(target, lifeMs);
    const name = `isomer-${namespace}`;
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      clusters: [{ name, cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    };
    const content = await serialize(config, 'yaml');
    if (file === '-') terminal.write(content);
    else await writePrivately(file, content, given.force).then(() => terminal.result(file));
    const isShortened = Date.parse(expirationTimestamp) < Date.now() + lifeMs - SHORTEST_LIFE_MS;
    if (isShortened) terminal.warn(`The cluster allows less than --duration: it works until ${expirationTimestamp}.`);
    else terminal.progress(`It works until ${expirationTimestamp}.`);
    if (platformNamespace !== PLATFORM_NAMESPACE) {
      terminal.note(`Its user has to set FISSION_NAMESPACE=${platformNamespace} too.`);
    }
  },
});
