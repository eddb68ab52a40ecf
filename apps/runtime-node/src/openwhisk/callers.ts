import { isUtf8 } from 'node:buffer';
import {
  ACTIVATION_ID_HEADER,
  ENVELOPE_HEADER,
  type Envelope,
  type Feed,
  finalNames,
  isParameters,
  OUTCOME_HEADER,
  OUTCOME_STATUSES,
  type Outcome,
  WEB_ROUTE_MARK,
} from '@isomer/protocol/openwhisk';
import {
  errorResponse,
  jsonResponse,
  plainRequest,
  WEB_EXTENSIONS,
  type WebRequest,
  type WebResponse,
  webRequest,
  webResponse,
} from '@isomer/protocol/openwhisk-web';
import { STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { percentDecode } from '../http/decode.ts';
import type { FunctionRequest } from '../http/request.ts';
import { type Action, defaultsOf } from './action.ts';

export type Run = (envelope: Envelope) => Promise<Outcome>;

const PLATFORM_HEADER = /^x-(?:fission|isomer)-/;
const WEB_ROUTE = new RegExp(`^${WEB_ROUTE_MARK.replace('.', '\\.')}(?:/[^/]*){1,3}`);

/** Answers in the form that this kind of caller expects. Only a signed caller can send the headers that tell which. */
export async function answer(request: FunctionRequest, action: Action, id: string, run: Run): Promise<WebResponse> {
  const { headers } = request;
  if (headers[ENVELOPE_HEADER]) return answerEnvelope(request.rawBody, id, run);
  const runPlainly = async (value: Envelope['value']) => {
    const { statusCode, result } = await run({ value });
    return withHeader(jsonResponse(OUTCOME_STATUSES[statusCode], result), ACTIVATION_ID_HEADER, id);
  };
  const topic = headers['x-fission-mqtrigger-topic'];
  if (typeof topic === 'string') {
    const feed = action.feeds[`topic:${utf8Of(topic)}`] ?? {};
    return runPlainly({ ...feed.parameters, messages: [messageOf(request, utf8Of(topic), feed)] });
  }
  const timer = headers['x-fission-timer-name'];
  if (timer) return runPlainly(action.feeds[`timer:${timer}`]?.parameters ?? {});

  const taken = action.final ? finalNames(defaultsOf(action)) : [];
  const { web, extension, isForWeb } = webRequestOf(request);
  if (isForWeb && !action.web) return errorResponse(404, 'There is no web action at this address.', id);
  if (!action.web || headers[STEP_HEADERS.run] || headers['x-fission-event-id']) {
    const admission = plainRequest(web, taken, id);
    if ('response' in admission) return admission.response;
    return runPlainly(Array.isArray(admission.value.__ow_body) ? admission.value.__ow_body : admission.value);
  }
  const admission = webRequest(web, { ...action.web, secret: action.webSecret, finalNames: taken }, id);
  if ('response' in admission) return admission.response;
  return withHeader(webResponse(await run(admission), extension, web, action.web, id), ACTIVATION_ID_HEADER, id);
}

async function answerEnvelope(body: Buffer, id: string, run: Run): Promise<WebResponse> {
  const envelope = parseOr(body.toString(), undefined) as Envelope | undefined;
  if (!isParameters(envelope?.value) && !Array.isArray(envelope?.value)) {
    return errorResponse(400, 'An envelope must be a JSON object whose "value" is an object or an array.', id);
  }
  const outcome = await run(envelope);
  const response = withHeader(jsonResponse(200, outcome), OUTCOME_HEADER, `${outcome.statusCode}`);
  return withHeader(response, ACTIVATION_ID_HEADER, outcome.activationId);
}

function withHeader(response: WebResponse, name: string, value: string): WebResponse {
  return { ...response, headers: [...response.headers.filter(([other]) => other !== name), [name, value]] };
}

function parseOr(text: string, otherwise: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}

const utf8Of = (header: string) => Buffer.from(header, 'latin1').toString();

function webRequestOf({ method = 'GET', url = '/', rawHeaders, rawBody }: FunctionRequest) {
  const headers = new Map<string, string>();
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const name = `${rawHeaders[index]}`.toLowerCase();
    if (!PLATFORM_HEADER.test(name)) headers.set(name, `${rawHeaders[index + 1]}`);
  }
  const [, sent = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const whole = sent.replace(WEB_ROUTE, '');
  const named = WEB_EXTENSIONS.find((extension) => `${whole}/`.startsWith(`/.${extension}/`));
  const path = named ? whole.slice(named.length + 2) : whole === '/' ? '' : whole;
  const web: WebRequest = { method, headers: Object.fromEntries(headers), path, query, body: rawBody };
  return { web, extension: named ?? 'http', isForWeb: whole !== sent || named !== undefined };
}

/** One item of the Kafka feed's `messages`. */
function messageOf({ headers, rawBody }: FunctionRequest, topic: string, feed: Feed) {
  const numeric = (text: unknown) => (/^\d{1,15}$/.test(`${text}`) ? Number(text) : (text ?? null));
  const textOf = (bytes: Buffer, isBinary = false) => bytes.toString(isBinary || !isUtf8(bytes) ? 'base64' : 'utf8');
  const key = headers['x-fission-mqtrigger-key'];
  const text = textOf(rawBody, feed.isBinaryValue);
  const value = feed.isJSONData && !feed.isBinaryValue ? parseOr(text, text) : text;
  return {
    topic,
    partition: numeric(headers['x-fission-mqtrigger-partition']),
    offset: numeric(headers['x-fission-mqtrigger-offset']),
    key: typeof key === 'string' ? textOf(percentDecode(key), feed.isBinaryKey) : null,
    value: headers['x-fission-mqtrigger-tombstone'] ? null : value,
  };
}
