import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { describeError, PlatformError } from '@isomer/service/errors';
import { type Cluster, KubeConfig, type User } from '@kubernetes/client-node';
import type { Credentials, Endpoint } from './endpoint.ts';
import type { Selection } from './kubeconfig.ts';

/** Plugins learn from this variable which version of credential to print, and the library does not set it. */
function withExecInfo(user: User): User {
  if (!user.exec) return user;
  const info = { apiVersion: user.exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  const env = [...(user.exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }];
  return { ...user, exec: { ...user.exec, args: user.exec.args ?? [], env } };
}

async function readCredentials(config: KubeConfig, user: User): Promise<Credentials> {
  const options: RequestOptions = {};
  try {
    await config.applyToHTTPSOptions(options);
  } catch (cause) {
    const source = user.exec ? ` from ${user.exec.command}` : '';
    const message = `Cannot get the credentials of user "${user.name}"${source}: ${describeError(cause).trim()}.`;
    const hint = user.exec?.installHint ?? 'Log in again, or correct that user in your kubeconfig.';
    throw new PlatformError('UNAUTHORIZED', message, { hint, cause });
  }
  // A token file often ends in a newline, which no header may hold.
  const headers = Object.fromEntries(
    Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value).trim()]),
  );
  // Left to `fetch`, the complaint would quote the token.
  if (/[^ -~]/.test(headers.authorization ?? '')) {
    throw new PlatformError('UNAUTHORIZED', `The token of user "${user.name}" has a line break or other stray text.`, {
      hint: 'Copy it into your kubeconfig again, on one line.',
    });
  }
  if (options.auth) headers.authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;
  const { cert, key } = options;
  return { headers, certificate: cert && key ? { cert: String(cert), key: String(key) } : undefined };
}

/** Requests that start together share one run of a credential plugin. */
function credentialSource(cluster: Cluster, user: User): () => Promise<Credentials> {
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ ...cluster, caFile: undefined, proxyUrl: undefined }, withExecInfo(user));
  let pending: Promise<Credentials> | undefined;
  return () => {
    pending ??= readCredentials(config, user).finally(() => {
      pending = undefined;
    });
    return pending;
  };
}

function invalidCluster({ name }: Cluster, problem: string): PlatformError {
  return new PlatformError('INVALID_KUBECONFIG', `Cannot use cluster "${name}": ${problem}.`, {
    hint: 'Correct it in the kubeconfig.',
  });
}

async function readAuthority(cluster: Cluster): Promise<string | undefined> {
  if (cluster.caData) return Buffer.from(cluster.caData, 'base64').toString();
  if (!cluster.caFile) return undefined;
  return readFile(cluster.caFile, 'utf8').catch((error) => {
    throw invalidCluster(cluster, describeError(error));
  });
}

export async function endpointOf({ cluster, user }: Selection): Promise<Endpoint> {
  const { server, proxyUrl, tlsServerName: servername, skipTLSVerify } = cluster;
  const protocol = URL.parse(server)?.protocol;
  // Like kubectl, we send no credentials in the clear. Such a server is usually `kubectl proxy`.
  if (protocol === 'http:') return { server, proxyUrl, tls: {}, credentials: async () => ({ headers: {} }) };
  if (protocol !== 'https:') throw invalidCluster(cluster, `its server, ${server}, is not an https:// URL`);
  const tls = { ca: await readAuthority(cluster), servername, rejectUnauthorized: !skipTLSVerify };
  return { server, proxyUrl, tls, credentials: credentialSource(cluster, user) };
}
