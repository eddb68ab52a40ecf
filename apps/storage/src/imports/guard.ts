import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import {
  type AddressPolicy,
  bareHost,
  permittedAddresses,
  portOf,
  type Refusal,
  type Resolve,
  resolveBySystem,
} from '@isomer/address-policy';
import { PlatformError } from '@isomer/service';
import { Agent, buildConnector } from 'undici';

const ELSEWHERE = 'Serve the code from another address, or upload it.';
const ALLOW = "An operator can add it to STORAGE_IMPORT_ALLOW (the chart's storagesvc.imports.allow).";
const REFUSALS: Record<Refusal, [what: string, hint: string]> = {
  never: ['a link-local, metadata or multicast address', ELSEWHERE],
  platform: ["one of the platform's own services", ELSEWHERE],
  loopback: ["a loopback address, which is storage's own host", ELSEWHERE],
  denied: ['an address that STORAGE_IMPORT_DENY names', ELSEWHERE],
  private: ['a private address', ALLOW],
  closed: ['an address that TENANT_EGRESS_DENY closes to tenants', ALLOW],
};

function forbidden(host: string, refusal: Refusal): PlatformError {
  const [what, hint] = REFUSALS[refusal];
  return new PlatformError('ADDRESS_FORBIDDEN', `Storage may not connect to ${host}: it leads to ${what}.`, { hint });
}

/**
 * An agent that judges each connection by the very address that it is about to dial. A name is resolved once, so no
 * redirect, spelling or second answer from DNS gets past it.
 */
export function guardedAgent(policy: AddressPolicy, resolve: Resolve = resolveBySystem): Agent {
  async function permitted(host: string, port: number): Promise<LookupAddress[]> {
    const addresses = await permittedAddresses({ host, port }, policy, resolve);
    if (typeof addresses === 'string') throw forbidden(host, addresses);
    return addresses;
  }

  return new Agent({
    connect(options, callback) {
      permitted(bareHost(options.hostname), portOf(options))
        .then((addresses) => {
          const answer: LookupFunction = (_host, _options, give) => process.nextTick(give, null, addresses);
          // With `autoSelectFamily` a socket takes a list, and tries each in turn.
          buildConnector({ lookup: answer, autoSelectFamily: true })(options, callback);
        })
        .catch((error: Error) => callback(error, null));
    },
  });
}
