// The services that keep things in a database, asked with the user's own credentials.
import type { IncomingMessage } from 'node:http';
import { describeError, PlatformError } from '@isomer/service/errors';
import { type Exchange, readAnswer, ServiceRefusal, send } from './http.ts';
import type { Platform } from './platform.ts';
import { readAtMost } from './read.ts';
import { credentials, UNACCEPTED_HINT } from './services.ts';

/** Several times the largest, which is a dead letter with its request and its answer in base64. */
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;
/** Room for a list of what is wrong with a file of plans. */
const MAX_MESSAGE_LENGTH = 4000;

const SERVICES = {
  routerInternalUrl: 'router',
  stateUrl: 'state service',
  billingUrl: 'billing service',
  workflowUrl: 'workflow service',
} as const;

const CODES: Record<number, string> = {
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  412: 'CONFLICT',
  500: 'INTERNAL',
  501: 'NO_STORE',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
};

export interface Question extends Omit<Exchange, 'headers'> {
  headers?: Record<string, string>;
  /** Parameters that are undefined are left out. */
  query: Record<string, string | number | undefined>;
}

/** The router refuses in plain text, and the others in JSON. */
function messageIn(answer: string): string {
  try {
    const { message, error, hint } = JSON.parse(answer);
    return [message ?? error ?? answer, hint].filter(Boolean).join(' ');
  } catch {
    return answer.trim();
  }
}

function hintFor({ statusCode, headers }: IncomingMessage): string | undefined {
  if (statusCode === 401) return UNACCEPTED_HINT;
  if (statusCode !== 503) return undefined;
  const seconds = Number(headers['retry-after']);
  return `${seconds > 0 ? `Wait ${seconds} s first. ` : ''}If it lasts, run \`isomer check\`.`;
}

export async function refusal(service: string, response: IncomingMessage): Promise<PlatformError> {
  const { statusCode = 0 } = response;
  const said = messageIn(await readAnswer(response)).slice(0, MAX_MESSAGE_LENGTH);
  const message = `The ${service} answered ${statusCode}${said && `: ${said}`}`.replace(/\.?$/, '.');
  return new ServiceRefusal(CODES[statusCode] ?? 'REFUSED', message, statusCode, hintFor(response));
}

/** Gives an answer of 2xx, and throws for any other. */
export async function ask(platform: Platform, endpoint: keyof typeof SERVICES, { query, ...exchange }: Question) {
  const given = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) given.set(name, String(value));
  const response = await send(await platform.addressOf(endpoint), {
    ...exchange,
    path: given.size > 0 ? `${exchange.path}?${given}` : exchange.path,
    headers: { ...exchange.headers, ...(await credentials(platform)) },
  });
  if (Number(response.statusCode) >= 300) throw await refusal(SERVICES[endpoint], response);
  const body = await readAtMost(response, MAX_ANSWER_BYTES, 'The answer').catch((cause: unknown) => {
    if (cause instanceof PlatformError) throw cause;
    const message = `The ${SERVICES[endpoint]}'s answer broke off (${describeError(cause)}).`;
    throw new PlatformError('UNREACHABLE', message, { hint: 'Check the platform with `isomer check`.', cause });
  });
  return { headers: response.headers, body };
}

export function parseAnswer<T>(body: Buffer): T {
  try {
    return JSON.parse(body.toString());
  } catch (cause) {
    const hint = 'Check the FISSION_…_URL variables, and compare the versions with `isomer version`.';
    throw new PlatformError('BAD_ANSWER', "The answer is not the platform's JSON.", { hint, cause });
  }
}

/** Asks about the platform's namespace. */
export async function askRouter<T>(platform: Platform, question: Question): Promise<T> {
  const query = { ...question.query, namespace: platform.namespace };
  return parseAnswer((await ask(platform, 'routerInternalUrl', { ...question, query })).body);
}
