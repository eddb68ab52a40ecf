export { type AddressPolicy, type Endpoint, type Refusal, reach, refusalOf } from './addresses.ts';
export { Lookups } from './lookups.ts';
export { addressRules, addressSettings, localAddresses, permittedAddresses } from './permitted.ts';
export {
  bareHost,
  clusterEndpoints,
  endpointsAt,
  portOf,
  type Resolve,
  resolveBySystem,
} from './platform-endpoints.ts';
