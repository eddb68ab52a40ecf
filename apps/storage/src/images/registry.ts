// The pulling half of the OCI distribution protocol.
import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { bareHost, reach } from '@isomer/address-policy';
import type { ImageReference } from '@isomer/protocol/image-reference';
import type { RegistryLogin } from '@isomer/protocol/storage';
import { errorCode, PlatformError } from '@isomer/service';
import { z } from 'zod';
import { bounded } from '../bounded.ts';
import { type Answer, basicAuthorization, type Connection, discard, get, unexpected } from '../imports/origin.ts';

/** The most that registries accept for a manifest. */
const MAX_DOCUMENT_BYTES = 4 * 2 ** 20;
const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');
/** What a TLS client makes of a server that speaks plain HTTP, or has no port 443. */
const NO_TLS = /^(ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)|EPROTO|ECONNREFUSED|ECONNRESET)$/;

const tokenAnswer = z.object({ token: z.string().optional(), access_token: z.string().optional() });

function readDocument({ body }: Answer): Promise<Buffer> {
  return buffer(bounded(body, MAX_DOCUMENT_BYTES, () => new Error('its answer is over 4 MiB')));
}

export function parseDocument<T>(schema: z.ZodType<T>, bytes: Buffer, what: string): T {
  try {
    return schema.parse(JSON.parse(bytes.toString()));
  } catch {
    throw new Error(`its answer is not ${what}`);
  }
}

function verifyDigest(what: string, actual: string, expected: string): void {
  if (`sha256:${actual}` === expected) return;
  const message = `The registry sent ${what} with the digest sha256:${actual}, but ${expected} was asked for.`;
  throw new PlatformError('CHECKSUM_MISMATCH', message, { hint: 'Push the image again.' });
}

/** As in Fission: the registries that the operator lists, `localhost`, and addresses that are not public. */
export function mayUsePlainHttp(registry: string, insecureRegistries: readonly string[]): boolean {
  const host = bareHost(new URL(`http://${registry}`).hostname);
  if (insecureRegistries.some((listed) => listed.toLowerCase() === registry)) return true;
  return host === 'localhost' || (isIP(host) !== 0 && reach(host) !== 'public');
}

export function parseChallenge(header: string): { scheme: string; parameters: Map<string, string> } {
  const pairs = [...header.matchAll(/\b(\w{1,32})=(?:"([^"]*)"|([^\s,]*))/g)];
  return {
    scheme: header.trim().split(' ', 1)[0]?.toLowerCase() ?? '',
    parameters: new Map(pairs.map(([, name = '', quoted, bare]) => [name.toLowerCase(), quoted ?? bare ?? ''])),
  };
}

export interface RegistryOptions {
  reference: ImageReference;
  /** Tried in order. */
  logins: readonly RegistryLogin[];
  insecureRegistries: readonly string[];
  connection: Connection;
}

/** One repository, for the length of one pull. */
export class Registry {
  readonly #options: RegistryOptions;
  readonly #mayUsePlainHttp: boolean;
  #scheme: 'https' | 'http' | undefined;
  #authorization: string | undefined;

  constructor(options: RegistryOptions) {
    this.#options = options;
    this.#mayUsePlainHttp = mayUsePlainHttp(options.reference.registry, options.insecureRegistries);
  }

  /** `version` is a tag or a digest. */
  async manifest(version: string): Promise<Buffer> {
    const bytes = await readDocument(await this.#fetch(`manifests/${version}`, MANIFEST_TYPES));
    if (version.includes(':')) verifyDigest('a manifest', createHash('sha256').update(bytes).digest('hex'), version);
    return bytes;
  }

  /** Throws at the end if the bytes were not the right ones. */
  async *blob({ digest, size }: { digest: string; size: number }): AsyncGenerator<Uint8Array> {
    const { body } = await this.#fetch(`blobs/${digest}`, '*/*');
    const hash = createHash('sha256');
    for await (const chunk of bounded(body, size, () => new Error('a layer is larger than its manifest says'))) {
      hash.update(chunk);
      yield chunk;
    }
    verifyDigest('a layer', hash.digest('hex'), digest);
  }

  async #fetch(path: string, accept: string): Promise<Answer> {
    const { logins } = this.#options;
    const isRefusal = ({ statusCode }: Answer) => statusCode === 401 || statusCode === 403;
    let answer = await this.#send(path, accept);
    // A host that we were redirected to has no claim on the logins.
    const isChallenge = answer.statusCode === 401 && answer.url.origin === new URL(this.#base()).origin;
    const challenge = String(answer.headers['www-authenticate'] ?? '');
    for (const login of isChallenge ? [...logins, undefined] : []) {
      const authorization = await this.#authorize(challenge, login);
      if (!authorization) continue;
      this.#authorization = authorization;
      discard(answer);
      answer = await this.#send(path, accept);
      if (!isRefusal(answer)) break;
    }
    if (answer.statusCode === 200) return answer;
    if (!isRefusal(answer)) throw unexpected(answer);
    discard(answer);
    throw this.#refused();
  }

  #refused(): PlatformError {
    const { reference, logins } = this.#options;
    const how = logins.length > 0 ? 'with the login in the pull secrets' : 'without a login';
    const hint = `Check the image's name, and that oci.imagePullSecrets names a Secret with a login for ${reference.registry}.`;
    const message = `${reference.registry} does not let ${reference.repository} be pulled ${how}.`;
    return new PlatformError('FETCH_FAILED', message, { hint });
  }

  #base(): string {
    const { registry, repository } = this.#options.reference;
    const host = registry === 'docker.io' ? 'registry-1.docker.io' : registry;
    return `${this.#scheme ?? 'https'}://${host}/v2/${repository}`;
  }

  async #send(path: string, accept: string): Promise<Answer> {
    const { connection, reference } = this.#options;
    const headers = { accept, ...(this.#authorization && { authorization: this.#authorization }) };
    try {
      const answer = await get(`${this.#base()}/${path}`, connection, headers);
      this.#scheme ??= 'https';
      return answer;
    } catch (cause) {
      const code = errorCode(cause) ?? '';
      if (this.#scheme || !NO_TLS.test(code)) throw cause;
      if (!this.#mayUsePlainHttp) {
        const hint = `If it serves plain HTTP, an operator can add it to FETCHER_ALLOW_INSECURE_REGISTRIES (the chart's fetcher.allowInsecureRegistries).`;
        throw new PlatformError('FETCH_FAILED', `${reference.registry} does not answer HTTPS (${code}).`, {
          hint,
          cause,
        });
      }
      this.#scheme = 'http';
      return this.#send(path, accept);
    }
  }

  /** Undefined if this login gets nothing to try. */
  async #authorize(challenge: string, login: RegistryLogin | undefined): Promise<string | undefined> {
    const { reference, connection } = this.#options;
    const { scheme, parameters } = parseChallenge(challenge);
    const basic = login && basicAuthorization(`${login.username}:${login.password}`);
    if (scheme !== 'bearer') return basic;
    const realm = URL.parse(parameters.get('realm') ?? '');
    if (!realm || (realm.protocol !== 'https:' && !this.#mayUsePlainHttp)) {
      throw new Error('its token server has no https URL');
    }
    const service = parameters.get('service');
    if (service) realm.searchParams.set('service', service);
    realm.searchParams.set('scope', `repository:${reference.repository}:pull`);
    const answer = await get(realm.href, connection, basic ? { authorization: basic } : {});
    if (answer.statusCode === 401 || answer.statusCode === 403) return void discard(answer);
    if (answer.statusCode !== 200) throw unexpected(answer);
    const { token, access_token } = parseDocument(tokenAnswer, await readDocument(answer), 'a token');
    return `Bearer ${token || access_token}`;
  }
}
