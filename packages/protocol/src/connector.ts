// How a trigger's connector, which runs in the tenant's namespace, proves to the platform which trigger it serves.
import { type Masters, type RequestToSign, serviceKeys, signRequest } from '@isomer/hmac-auth';
import { OPEN_MASTERS } from './pod-keys.ts';
import { mastersOf } from './tenancy.ts';

/** On a connector's pods, and on all that is made for it: the UID of its trigger. */
export const CONNECTOR_LABEL = 'isomer.dev/connector';
/** Where mq-trigger takes connectors' reports and dead letters. */
export const CONNECTOR_API_PORT = 8896;
/** `<prefix><token>/<function>` on the router's listener for functions, for a connector that cannot sign. */
export const CONNECTOR_URL_PREFIX = '/connector/';

export interface KeyHolder {
  triggerUid: string;
  /** Of the trigger's namespace. */
  keyGeneration: number;
}

const mastersFor = (masters: Masters | undefined, { keyGeneration }: KeyHolder) =>
  mastersOf(masters ?? OPEN_MASTERS, keyGeneration);

/** They open the functions and workflows of the trigger's namespace, and its own reports and dead letters. The first is for signing. */
export function connectorKeys(masters: Masters | undefined, holder: KeyHolder): Buffer[] {
  return serviceKeys(mastersFor(masters, holder), 'connector', holder.triggerUid);
}

/** The trigger's UID goes where a signature names the scope of its key, which is elsewhere a namespace. */
export function signAsConnector(key: Uint8Array, triggerUid: string, request: RequestToSign): Record<string, string> {
  return signRequest(key, { ...request, namespace: triggerUid });
}

/** `<trigger's UID>.<proof>`. They open one function or `workflowCallee`, and nothing else. The first is the one to hand out. */
export function connectorTokens(masters: Masters | undefined, holder: KeyHolder, functionName: string): string[] {
  const keys = serviceKeys(mastersFor(masters, holder), 'connector-url', `${holder.triggerUid}/${functionName}`);
  return keys.map((key) => `${holder.triggerUid}.${key.toString('hex')}`);
}
