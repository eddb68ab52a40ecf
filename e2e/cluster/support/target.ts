import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
export const CHART = `${CHECKOUT}infra/chart`;
export const RELEASE = 'isomer';
export const PLATFORM_NAMESPACE = 'fission';

/** For example `imageOf('node-env')`. */
export const imageOf = (name: string): string => `localhost/isomer-${name}:test`;

export function requireVariable(name: string, meaning: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new Error(
    `${name} must be ${meaning}. "./dev test:cluster" sets it for the test cluster: see docs/development.md.`,
  );
}

/** The tests delete things, so they never fall back on KUBECONFIG or the user's current context. */
export const kubeconfig = (): string =>
  requireVariable('ISOMER_TEST_KUBECONFIG', 'the kubeconfig of a disposable cluster');

/** Where pods reach a server that a test starts. Listen on this address. */
export const hostAddress = (): string =>
  requireVariable('ISOMER_TEST_HOST_ADDRESS', 'the address at which pods reach this machine');
