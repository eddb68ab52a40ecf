/** Web actions: `/api/v1/web/NAMESPACE/PACKAGE/ACTION[.EXTENSION][/PATH]`, run as their owner. */
import { ACTIVATION_ID_HEADER } from '@isomer/protocol/openwhisk';
import {
  errorResponse,
  WEB_EXTENSIONS,
  type WebAction,
  type WebResponse,
  webRequest,
  webResponse,
  withCors,
} from '@isomer/protocol/openwhisk-web';
import type { Clock } from '@isomer/service';
import type { Identity } from '../credentials/credential.ts';
import type { Keyring } from '../credentials/keyring.ts';
import { webOptionsOf, webSecretOf } from '../entities/action-function.ts';
import type { Catalog, ResolvedAction } from '../entities/catalog.ts';
import { isEntityName } from '../entities/names.ts';
import { notFound, WhiskError } from '../http/errors.ts';
import type { Gate } from '../http/gate.ts';
import { type Api, type ApiContext, checkDepth, readBody } from '../http/request.ts';
import { finalNamesOf } from '../invoke/final.ts';
import { type Invoker, MAX_WAIT_MS, newJob, type Wait } from '../invoke/invoker.ts';

export interface WebDeps {
  keyring: Keyring;
  catalog: Catalog;
  invoker: Invoker;
  gate: Gate;
  clock: Clock;
}

const PREFIX = '/api/v1/web/';

function decoded(segment = ''): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return '';
  }
}

/** A dot that no known extension follows is part of the action's name. */
function parseWebPath(pathname: string) {
  const segments = pathname.slice(PREFIX.length).split('/');
  const [namespaceName, pkg, last] = [decoded(segments[0]), decoded(segments[1]), decoded(segments[2])];
  const extension = WEB_EXTENSIONS.find((one) => last.toLowerCase().endsWith(`.${one}`));
  const short = extension ? last.slice(0, -extension.length - 1) : last;
  if (![namespaceName, pkg, short].every(isEntityName)) return undefined;
  const action = pkg === 'default' ? short : `${pkg}/${short}`;
  return { namespaceName, action, extension: extension ?? 'http', path: ['', ...segments.slice(3)].join('/') };
}

interface Target extends NonNullable<ReturnType<typeof parseWebPath>> {
  owner: Identity;
  resolved: ResolvedAction;
  web: WebAction;
}

/** No body for the statuses that may have none. */
function toResponse({ status, headers, body }: WebResponse): Response {
  const isBodiless = [204, 205, 304].includes(status) || body.length === 0;
  return new Response(isBodiless ? null : new Uint8Array(body), { status, headers: new Headers(headers) });
}

/** What is wrong with an entity, and that it exists, is for its owner to hear. */
function hidingWhy(error: unknown): never {
  throw error instanceof WhiskError ? notFound() : error;
}

export function serveWebActions(api: Api, { keyring, catalog, invoker, gate, clock }: WebDeps): void {
  async function answer(c: ApiContext, target: Target, holdFor: Wait['holdFor']): Promise<WebResponse> {
    const { owner, action, resolved, web, extension, path } = target;
    const transactionId = c.get('transactionId');
    const caller = keyring.authenticate(c.req.header('authorization'));
    const given = c.req.header();
    // The action learns who called from `__ow_user`. The key would open the caller's namespace to its owner.
    if (caller && caller.namespace !== owner.namespace) delete given.authorization;
    const request = {
      method: c.req.method,
      headers: given,
      path,
      query: new URL(c.req.url).search.slice(1),
      body: await readBody(c),
      user: caller?.name,
    };
    const admission = webRequest(request, web, transactionId);
    if ('response' in admission) return admission.response;
    checkDepth(admission.value);
    const job = newJob(owner, { action, payload: admission.value, transactionId, trace: c.get('trace') }, clock.now());
    const record = await invoker.await(job, { ms: MAX_WAIT_MS, resolved, holdFor });
    const response = record
      ? webResponse(record, extension, request, web, transactionId)
      : withCors(errorResponse(202, 'Response not yet ready.', transactionId), request, web);
    const headers = response.headers.filter(([name]) => name !== ACTIVATION_ID_HEADER);
    return { ...response, headers: [...headers, [ACTIVATION_ID_HEADER, job.activationId]] };
  }

  api.all(`${PREFIX}*`, async (c) => {
    const named = parseWebPath(new URL(c.req.url).pathname);
    const owner = named && keyring.ownerOfName(named.namespaceName);
    if (!owner) throw notFound();
    let web: WebAction | undefined;
    try {
      // The look-up is inside the gate too, since anyone can ask for names that no cache has.
      const response = await gate.pass(owner.namespace, async (holdFor) => {
        const resolved = await catalog.resolveAction(owner.namespace, named.action).catch(hidingWhy);
        const options = resolved && webOptionsOf(resolved.action);
        if (!options) throw notFound();
        web = { ...options, secret: webSecretOf(resolved.action), finalNames: finalNamesOf(resolved) };
        return answer(c, { ...named, owner, resolved, web }, holdFor);
      });
      return toResponse(response);
    } catch (error) {
      if (!(error instanceof WhiskError)) throw error;
      // So that a page can read the refusal.
      const refusal = errorResponse(error.status, error.message, c.get('transactionId'));
      return toResponse(withCors(refusal, { headers: c.req.header() }, web ?? {}));
    }
  });
}
