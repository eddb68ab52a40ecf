import { type FissionFunction, parseQuantity } from '@isomer/api';
import { integer, type Values } from '../framework/flags.ts';
import { usageError } from './shared-flags.ts';

export const computeFlags = {
  mincpu: integer('millicores', 'the CPU that an instance is promised'),
  maxcpu: integer('millicores', 'the most CPU that an instance may use (default: --mincpu)'),
  minmemory: integer('MiB', 'the memory that an instance is promised'),
  maxmemory: integer('MiB', 'the most memory that an instance may use; 0 for no limit (default: --minmemory)'),
};

type HasResources = Pick<FissionFunction['spec'], 'resources'>;

const UNITS = { cpu: 'm', memory: 'Mi' } as const;

export function applyCompute(spec: HasResources, flags: Values<typeof computeFlags>): void {
  for (const resource of ['cpu', 'memory'] as const) {
    const min = flags[`min${resource}`];
    const max = flags[`max${resource}`];
    if (min === undefined && max === undefined) continue;
    const requests = { ...spec.resources?.requests };
    const limits = { ...spec.resources?.limits };
    const set = (quantities: typeof limits, amount: number | undefined) => {
      if (amount === 0) delete quantities[resource];
      else if (amount) quantities[resource] = `${amount}${UNITS[resource]}`;
    };
    set(requests, min);
    set(limits, max ?? (limits[resource] ? undefined : min));
    const [request, limit] = [requests[resource], limits[resource]];
    if (request && limit && Number(parseQuantity(request)) > Number(parseQuantity(limit))) {
      const hint = `Lower --min${resource} or raise --max${resource}.`;
      throw usageError(`The ${resource} request (${request}) is above its limit (${limit}).`, hint);
    }
    spec.resources = { ...spec.resources, requests, limits };
  }
}
