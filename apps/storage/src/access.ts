import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { isDnsLabel } from '@isomer/api';
import type { Authorize } from '@isomer/controller';
import { createNodeVerifier, type Masters, NAMESPACE_HEADER } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { type Clock, type Logger, PlatformError } from '@isomer/service';
import type { ListedArchive } from './backends/backend.ts';
import { badRequest, busy, notServed, tooLarge } from './failures.ts';
import { SHARED } from './ids.ts';
import { SpoolShares } from './spool-shares.ts';
import { keysFor, type Tenants } from './tenants.ts';

/** What a user must be allowed to do with Packages in the namespace. */
export type Verb = 'create' | 'get' | 'list' | 'delete';

export interface Caller {
  /** Undefined for a holder of the service key who named none, and so may touch every archive. */
  namespace: string | undefined;
  /** It holds the service-wide key, or authentication is off. */
  isService: boolean;
  /** Read this instead of the request, which checking a signature uses up. */
  body(): Readable;
  release(): Promise<void>;
}

export type Identify = (request: IncomingMessage, namespace: string | undefined, verb: Verb) => Promise<Caller>;

export interface AccessOptions {
  /** Undefined lets everybody in. */
  masters: Masters | undefined;
  authorize: Authorize;
  tenants: Tenants;
  maxArchiveBytes: number;
  spoolDirectory: string;
  clock: Clock;
  log: Logger;
}

/** Room for the form around an archive. */
const FORM_BYTES = 64 * 1024;

type Reach = Pick<Caller, 'namespace'>;

export function owns({ namespace }: Reach, { owner }: ListedArchive): boolean {
  return namespace === undefined || owner === namespace;
}

/** Fission's CLI uploads some archives for no namespace. Whoever knows such an id may read it. */
export function mayRead(caller: Reach, archive: ListedArchive): boolean {
  return owns(caller, archive) || archive.owner === SHARED;
}

function unsigned(request: IncomingMessage, namespace: string | undefined, isService: boolean): Caller {
  return { namespace, isService, body: () => request, release: async () => {} };
}

async function checkToken(authorize: Authorize, token: string, namespace: string | undefined, verb: Verb) {
  if (!namespace) throw badRequest('A request with a user token needs the query parameter "namespace".');
  const verdict = await authorize(token, { namespace, verb, resource: 'packages' }).catch((cause: unknown) => {
    throw busy('The Kubernetes API cannot be asked about your token.', cause);
  });
  if (verdict === 'unauthenticated') {
    throw new PlatformError('UNAUTHORIZED', 'The Kubernetes API does not accept your token.', {
      hint: 'Log in again.',
    });
  }
  if (verdict === 'forbidden') {
    const hint = 'Ask an administrator for that permission, or choose another namespace.';
    throw new PlatformError('FORBIDDEN', `You may not ${verb} packages in namespace "${namespace}".`, { hint });
  }
}

function signatureChecker(masters: Masters, { tenants, maxArchiveBytes, spoolDirectory, clock, log }: AccessOptions) {
  const verify = createNodeVerifier({
    keys: keysFor(masters, tenants),
    maxBodyBytes: maxArchiveBytes + FORM_BYTES,
    spoolDirectory,
    now: () => clock.now(),
  });
  const shares = tenants.areEnabled ? new SpoolShares(maxArchiveBytes + FORM_BYTES) : undefined;
  return async (request: IncomingMessage, named: string | undefined): Promise<Caller> => {
    const generation = tenants.keyGenerationOf(String(request.headers[NAMESPACE_HEADER]));
    const result = await (shares ? shares.within(request, () => verify(request)) : verify(request));
    if (!result.ok) {
      log.debug({ reason: result.reason }, 'refused a request');
      if (result.status === 413) throw tooLarge(maxArchiveBytes);
      if (result.status === 503) throw busy('Too many signed uploads are in progress.');
      const hint = `Sign it with the key for "storagesvc", or send a Kubernetes token in ${USER_TOKEN_HEADER}.`;
      throw new PlatformError('UNAUTHORIZED', 'The request has no valid signature.', { hint });
    }
    const { namespace: signer, body } = result;
    // The key was chosen before the body came, which may have taken longer than its tenant lasted.
    if (signer && (!tenants.serves(signer) || tenants.keyGenerationOf(signer) !== generation)) {
      await body.dispose();
      throw notServed(signer);
    }
    const namespace = signer ?? named;
    if (!named || named === namespace) {
      return { namespace, isService: !signer, body: () => body.stream(), release: () => body.dispose() };
    }
    await body.dispose();
    throw new PlatformError('FORBIDDEN', `The key of namespace "${namespace}" cannot act for "${named}".`);
  };
}

/** Says who is calling, or throws. Whoever names a namespace is confined to it. */
export function createIdentify(options: AccessOptions): Identify {
  const checkSignature = options.masters && signatureChecker(options.masters, options);
  return async (request, namespace, verb) => {
    if (namespace !== undefined && !isDnsLabel(namespace))
      throw badRequest('"namespace" is not a valid namespace name.');
    if (!checkSignature) return unsigned(request, namespace, true);
    const token = request.headers[USER_TOKEN_HEADER];
    if (token === undefined) return checkSignature(request, namespace);
    await checkToken(options.authorize, String(token), namespace, verb);
    return unsigned(request, namespace, false);
  };
}
