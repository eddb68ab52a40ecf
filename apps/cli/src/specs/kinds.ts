import {
  type CanaryConfig,
  canaryConfigs,
  configMaps,
  environments,
  functionAliases,
  functions,
  type HttpTrigger,
  httpTriggers,
  isPlatformSecret,
  type KubeObject,
  messageQueueTriggers,
  type Problem,
  packages,
  type Resource,
  secrets,
  timeTriggers,
  watchTriggers,
  workflows,
} from '@isomer/api';
import { parseSchedule } from '@isomer/cron';
import { describeError } from '@isomer/service/errors';
import { type Finding, validateWorkflow } from '@isomer/workflow-language';
import { valuesAt } from './paths.ts';

/** Lists a kind in the namespace of the object at hand. */
export type Lookup = <T extends KubeObject>(resource: Resource<T>) => Promise<T[]>;

/** Fields that start as the spec says, and that a controller may then move. They stay moved until the spec's change. */
export interface Steering<T> {
  fields: readonly string[];
  /** Who moves them in this object, if anyone. */
  by(object: T, lookup: Lookup): Promise<string | undefined>;
}

/** All that specs need to know of a kind. Paths are patterns for `valuesAt`. */
export interface SpecKind<T extends KubeObject = KubeObject> {
  resource: Resource<T>;
  /** `--spec` writes to `<file>-<name>.yaml`. */
  file: string;
  /** Parts whose `namespace` is the object's own when it is left empty. */
  inOwnNamespace?: readonly string[];
  /** Names of objects that must be in the specs. */
  needs?: Readonly<Record<string, Resource | ((object: KubeObject) => Resource)>>;
  /** Names of objects that may come from elsewhere. */
  uses?: Readonly<Record<string, Resource>>;
  /** Fission's specs skip this kind, so an object that is there already was made otherwise, and is never taken over. */
  isExtra?: boolean;
  /** The kind that a controller makes its owner. Having any other owner makes an object that owner's. */
  ownerKind?: string;
  /** What an API server would store, and should not. */
  check?(object: T): Problem | undefined;
  /** The same, where there may be many faults, or only doubts. */
  review?(object: T): Finding[];
  /** Copies what is a controller's alone from the stored object. */
  keep?(next: T, current: T): void;
  steering?: Steering<T>;
}

const row = <T extends KubeObject>(kind: SpecKind<T>): SpecKind => kind;

const calledKind = (trigger: KubeObject) =>
  valuesAt(trigger, 'spec.functionref.type')[0]?.value === 'workflow' ? workflows : functions;
const callsFunctions = { 'spec.functionref.name': calledKind, 'spec.functionref.functionweights.#': functions };
const callsAlias = { 'spec.functionref.alias': functionAliases };

async function canaryOn(triggers: readonly HttpTrigger[], lookup: Lookup): Promise<string | undefined> {
  const steers = ({ spec }: CanaryConfig) => triggers.some(({ metadata }) => metadata.name === spec.trigger);
  // One that has ended counts too: going back to the weights of its start would undo the release.
  const canary = (await lookup(canaryConfigs)).find(steers);
  return canary && `canary "${canary.metadata.name}"`;
}

export const WORKFLOW_SPECS = row({
  resource: workflows,
  file: 'workflow',
  uses: {
    'spec.states.*.function.name': functions,
    'spec.states.*.function.alias': functionAliases,
    'spec.states.*.branches.*.states.*.function.name': functions,
    'spec.states.*.branches.*.states.*.function.alias': functionAliases,
  },
  review: ({ spec }) => validateWorkflow(spec),
});

/** In the order of applying: each refers only to those above it. To add a kind, add a row. */
export const SPEC_KINDS: readonly SpecKind[] = [
  row({ resource: configMaps, file: 'configmap', isExtra: true }),
  row({
    resource: secrets,
    file: 'secret',
    isExtra: true,
    check: ({ metadata }) =>
      isPlatformSecret(metadata.name)
        ? { field: 'metadata.name', message: "is reserved for the platform's own Secrets; choose another" }
        : undefined,
  }),
  row({ resource: environments, file: 'env' }),
  row({
    resource: packages,
    file: 'package',
    inOwnNamespace: ['spec.environment'],
    uses: { 'spec.environment.name': environments },
    keep({ spec }, current) {
      if (spec.source && !spec.deployment) spec.deployment = current.spec.deployment;
    },
    steering: { fields: ['spec.deployment'], by: async ({ spec }) => spec.source && 'its build' },
  }),
  row({
    resource: functions,
    file: 'function',
    inOwnNamespace: ['spec.environment', 'spec.package.packageref', 'spec.secrets.*', 'spec.configmaps.*'],
    needs: { 'spec.package.packageref.name': packages },
    uses: {
      'spec.environment.name': environments,
      'spec.secrets.*.name': secrets,
      'spec.envFrom.*.secretRef.name': secrets,
      'spec.env.*.valueFrom.secretKeyRef.name': secrets,
      'spec.configmaps.*.name': configMaps,
      'spec.envFrom.*.configMapRef.name': configMaps,
      'spec.env.*.valueFrom.configMapKeyRef.name': configMaps,
      'spec.invocation.*.function.name': functions,
    },
    keep(next, current) {
      const [wanted, stored] = [next.spec.package.packageref, current.spec.package.packageref];
      if (wanted && wanted.name === stored?.name) wanted.resourceversion = stored?.resourceversion;
    },
  }),
  row({
    resource: functionAliases,
    file: 'alias',
    needs: { 'spec.functionName': functions },
    ownerKind: functions.kind,
    steering: {
      fields: ['spec.version', 'spec.packageDigest', 'spec.weight', 'spec.secondaryVersion'],
      async by({ metadata }, lookup) {
        const routes = await lookup(httpTriggers);
        const throughIt = routes.filter(({ spec }) => spec.functionref.alias === metadata.name);
        return canaryOn(throughIt, lookup);
      },
    },
  }),
  WORKFLOW_SPECS,
  row({
    resource: httpTriggers,
    file: 'route',
    needs: callsFunctions,
    uses: callsAlias,
    steering: {
      fields: ['spec.functionref.functionweights'],
      by: async (route, lookup) =>
        route.spec.functionref.type === 'function-weights' ? canaryOn([route], lookup) : undefined,
    },
  }),
  row({
    resource: watchTriggers,
    file: 'kubewatch',
    inOwnNamespace: ['spec'],
    needs: callsFunctions,
    uses: callsAlias,
  }),
  row({
    resource: timeTriggers,
    file: 'timetrigger',
    needs: callsFunctions,
    uses: callsAlias,
    check({ spec }) {
      try {
        parseSchedule(spec.cron, { anchor: 0 });
        return undefined;
      } catch (error) {
        return { field: 'spec.cron', message: `is no schedule: ${describeError(error).replace(/\.$/, '')}` };
      }
    },
  }),
  row({ resource: messageQueueTriggers, file: 'mqtrigger', needs: callsFunctions, uses: callsAlias }),
  row({ resource: canaryConfigs, file: 'canary', isExtra: true, uses: { 'spec.trigger': httpTriggers } }),
];

export function specKindOf(kind: unknown): SpecKind | undefined {
  return SPEC_KINDS.find(({ resource }) => resource.kind === kind);
}
