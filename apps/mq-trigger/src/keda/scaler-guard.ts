// What an untrusted tenant may not have KEDA's operator do. That operator resolves names again and goes wherever a
// server sends it, so no check of an address would hold: the platform's operator must vouch for each host by name.
import { BlockList, isIPv4 } from 'node:net';
import { reach } from '@isomer/address-policy';
import type { Scaler } from './scalers.ts';

/** Far narrower than a URL, so that Go cannot read another host out of it than we do. */
const HOST = String.raw`([a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?)\.?`;
const PLAIN = String.raw`[\w.~%!$&'()*+,;=:-]*`;
const HOST_AND_PORT = new RegExp(String.raw`^${HOST}:\d{1,5}$`, 'i');
const AMQP_URL = new RegExp(String.raw`^amqps?://(?:${PLAIN}@)?${HOST}(?::\d{1,5})?(?:/${PLAIN})?$`, 'i');
const HTTP_ORIGIN = new RegExp(String.raw`^https?://${HOST}(?::\d{1,5})?/?$`, 'i');

const ADDRESSES: Record<string, { form: RegExp; sample: string }> = {
  bootstrapServers: { form: HOST_AND_PORT, sample: 'HOST:PORT' },
  natsServerMonitoringEndpoint: { form: HOST_AND_PORT, sample: 'HOST:PORT' },
  address: { form: HOST_AND_PORT, sample: 'HOST:PORT' },
  host: { form: AMQP_URL, sample: 'amqp://USER:PASSWORD@HOST:PORT/VHOST' },
  awsEndpoint: { form: HTTP_ORIGIN, sample: 'https://HOST' },
};
const GOOGLE_TOKEN_URI = 'https://oauth2.googleapis.com/token';

function covers(rule: string, host: string): boolean {
  const [base = '', bits] = rule.toLowerCase().replace(/\.$/, '').split('/');
  if (base === '*') return true;
  if (!isIPv4(host)) return base.startsWith('*.') ? host.endsWith(base.slice(1)) : host === base;
  if (!isIPv4(base)) return false;
  const range = new BlockList();
  range.addSubnet(base, Number(bits ?? 32));
  return range.check(host);
}

function addressProblem(key: string, value: string, allowed: readonly string[]): string | undefined {
  const { form, sample } = ADDRESSES[key] ?? {};
  if (!form) return undefined;
  for (const address of key === 'bootstrapServers' ? value.split(',') : [value]) {
    const host = form.exec(address.trim())?.[1]?.toLowerCase();
    if (!host) return `KEDA can be given "${key}" only in the form ${sample}.`;
    const isOffLimits = isIPv4(host) && ['never', 'loopback'].includes(reach(host));
    if (isOffLimits || !allowed.some((rule) => covers(rule, host))) {
      return `KEDA may not connect to ${host} for this tenant. The operator lists such hosts in KEDA_SCALER_HOSTS.`;
    }
  }
  return undefined;
}

/** Google's other kinds of credential name files, commands and URLs to take a token from. */
function isPlainServiceAccount(json: string): boolean {
  try {
    const { type, token_uri = GOOGLE_TOKEN_URI, universe_domain = 'googleapis.com', ...rest } = JSON.parse(json);
    // Go matches a field whatever its letter case.
    const isLowerCase = Object.keys(rest).every((name) => /^[a-z0-9_]+$/.test(name));
    return (
      isLowerCase &&
      type === 'service_account' &&
      token_uri === GOOGLE_TOKEN_URI &&
      universe_domain === 'googleapis.com'
    );
  } catch {
    return false;
  }
}

/** Why KEDA may not be given this, as a sentence without a credential in it. */
export function scalerRefusal({ metadata, credentials }: Scaler, allowedHosts: readonly string[]): string | undefined {
  const values = { ...metadata, ...credentials };
  const { identityOwner, awsRoleArn, awsRegion, GoogleApplicationCredentials: google } = values;
  if (awsRoleArn || (identityOwner && identityOwner !== 'pod')) {
    return "A tenant cannot use KEDA's own cloud identity. Remove identityOwner and awsRoleArn, and put keys in the Secret.";
  }
  if (awsRegion && !/^[a-z0-9-]{1,32}$/.test(awsRegion)) return 'awsRegion must be a name such as eu-west-1.';
  if (google && !isPlainServiceAccount(google))
    return "The Google credentials must be a service account's key file, unchanged.";
  const problems = Object.entries(values).map(([key, value]) => value && addressProblem(key, value, allowedHosts));
  return problems.find(Boolean) || undefined;
}
