import { isSize, type Tenant } from '@isomer/api';
import { InvalidArgumentError } from 'commander';
import { money } from '../billing/flags.ts';
import { type Flag, integer, text, toggle, type Values } from '../framework/flags.ts';
import { assignGiven, commaList, usageError } from '../resources/shared-flags.ts';

const NO_LIMIT = 'none';

/** `null` stands for "none", which removes the quota. */
function quota<T>(flag: Flag<T>): Flag<T | null> {
  return {
    ...flag,
    help: `${flag.help}, or ${NO_LIMIT}`,
    parse: (value) => (value.toLowerCase() === NO_LIMIT ? null : flag.parse(value, undefined)),
  };
}

const count = (help: string) => quota(integer('count', help, { min: 1 }));

/** A bare `512` would be bytes here and MiB in `--maxmemory`, and `512m` is half a byte. So the unit is required. */
function size(help: string): Flag<string | null> {
  const parse = (value: string) => {
    if (isSize(value)) return value;
    throw new InvalidArgumentError(`Expected a size with its unit, such as 512Mi or 2Gi, or ${NO_LIMIT}.`);
  };
  return quota({ placeholder: 'size', help, parse });
}

export const tenantFlags = {
  'calls-per-minute': count('the most calls a minute, of all its functions'),
  'concurrent-calls': count('the most calls that wait or run at once'),
  instances: count('the most pods or processes, spare ones included'),
  functions: count('the most functions'),
  'memory-per-function': size('the highest memory limit of a function, such as 512Mi'),
  'stored-bytes': size('the most code, state, events and queued calls, such as 2Gi'),
  hosts: commaList({
    ...text('a,b', 'the hosts that only its routes may name, in place of the present ones; empty for none'),
    aliases: ['host'],
  }),
  trusted: toggle('it is your own: no default memory limit, and no limits on its routes or outgoing traffic'),
  'require-api-key': toggle('every call from outside needs one of its API keys'),
  plan: text('name', 'its price plan; empty for the plan named "default"'),
  'customer-reference': text('text', 'printed on its invoices; empty for none'),
  budget: quota(money("what it may be charged in a month before an alert, in its plan's currency")),
  'budget-alert-at': commaList(
    integer('50,80', 'the percentages of the budget to alert at (default: 80,100)', { min: 1, max: 1000 }),
  ),
  'budget-suspend': toggle('once the budget is used up, suspend it until the next month'),
  'function-namespace': text('name', 'stored as in Fission, and not used'),
  'builder-namespace': text('name', 'stored as in Fission, and not used'),
};

type Billing = NonNullable<Tenant['spec']['billing']>;

function budgetAfter(present: Billing['budget'], flags: Values<typeof tenantFlags>): Billing['budget'] {
  const { budget: amount = present?.amount, 'budget-suspend': suspend, 'budget-alert-at': alertAt } = flags;
  if (!amount) {
    if (!suspend && !alertAt?.length) return undefined;
    throw usageError(`--budget-${suspend ? 'suspend' : 'alert-at'} needs a budget.`, 'Give one, as in --budget 100.');
  }
  const budget = assignGiven({ ...present, amount }, { suspend, alertAt });
  if (alertAt?.length === 0) delete budget.alertAt;
  return budget;
}

function applyBillingFlags(spec: Tenant['spec'], flags: Values<typeof tenantFlags>): void {
  const billing = {
    ...assignGiven({ ...spec.billing }, { plan: flags.plan, customerReference: flags['customer-reference'] }),
    budget: budgetAfter(spec.billing?.budget, flags),
  };
  const kept = Object.entries(billing).filter(([, value]) => value);
  if (kept.length > 0) spec.billing = Object.fromEntries(kept);
  else delete spec.billing;
}

/** Changes only what the flags name. */
export function applyTenantFlags({ spec }: Tenant, flags: Values<typeof tenantFlags>): void {
  assignGiven(spec, {
    trusted: flags.trusted,
    requireApiKey: flags['require-api-key'],
    hosts: flags.hosts && [...new Set(flags.hosts.map((host) => host.toLowerCase()))],
    functionNamespace: flags['function-namespace'],
    builderNamespace: flags['builder-namespace'],
  });
  if (spec.hosts?.length === 0) delete spec.hosts;
  applyBillingFlags(spec, flags);
  const quotas = assignGiven<Record<string, unknown>>(
    { ...spec.quotas },
    {
      callsPerMinute: flags['calls-per-minute'],
      concurrentCalls: flags['concurrent-calls'],
      instances: flags.instances,
      functions: flags.functions,
      memoryPerFunction: flags['memory-per-function'],
      storedBytes: flags['stored-bytes'],
    },
  );
  const kept = Object.entries(quotas).filter(([, limit]) => limit !== null);
  if (kept.length > 0) spec.quotas = Object.fromEntries(kept);
  else delete spec.quotas;
}
