import { fieldName, objectKey, type Stored, type Workflow, workflows } from '@isomer/api';
import { type KubeClient, type Tenancy, WatchCache, WorkQueue, writeConditions } from '@isomer/controller';
import type { ServiceContext } from '@isomer/service';
import { type Finding, validateWorkflow } from '@isomer/workflow-language';

const MAX_FINDINGS_SHOWN = 10;

function retentionFindings({ spec }: Workflow, maxRuns: number): Finding[] {
  if ((spec.historyRetention?.maxCount ?? 0) <= maxRuns) return [];
  const message = `is over the ${maxRuns} finished runs that a namespace keeps; have WORKFLOW_MAX_FINISHED_RUNS raised`;
  return [{ severity: 'warning', path: ['historyRetention', 'maxCount'], message }];
}

function describeFindings(workflow: Workflow, maxRuns: number): { errors: string; warnings: string } {
  const findings = [...retentionFindings(workflow, maxRuns), ...validateWorkflow(workflow.spec)];
  const [errors = '', warnings = ''] = ['error', 'warning'].map((wanted) =>
    findings
      .filter(({ severity }) => severity === wanted)
      .slice(0, MAX_FINDINGS_SHOWN)
      .map(({ path, message }) => `${fieldName(['spec', ...path])}: ${message}`)
      .join('; '),
  );
  return { errors, warnings };
}

/** The Workflows, and the condition that says whether each can run. */
export class Definitions {
  readonly #client: KubeClient;
  readonly #maxRuns: number;
  readonly #cache: WatchCache<Workflow>;
  readonly #statuses: WorkQueue;
  readonly #findings = new WeakMap<Workflow, ReturnType<typeof describeFindings>>();

  constructor(client: KubeClient, tenancy: Tenancy, context: ServiceContext, maxFinishedRuns: number) {
    const { log, clock } = context;
    this.#client = client;
    this.#maxRuns = maxFinishedRuns;
    this.#cache = new WatchCache(client, workflows, { log, clock, tenancy });
    this.#statuses = new WorkQueue((key) => this.#writeStatus(key), { ...context, name: 'workflow-statuses' });
    this.#cache.onChange((key) => this.#statuses.add(key));
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#cache.start(signal);
  }

  stop(): Promise<void> {
    return this.#statuses.stop();
  }

  onCreated(listener: (workflow: Stored<Workflow>) => void): void {
    this.#cache.onChange((_key, current, previous) => current && !previous && listener(current));
  }

  cached(namespace: string, name: string): Stored<Workflow> | undefined {
    return this.#cache.get(objectKey({ namespace, name }));
  }

  /** From the API server, so that a run that follows an edit has that edit. */
  async current(namespace: string, name: string): Promise<Stored<Workflow> | undefined> {
    const workflow = await this.#client.get(workflows, { namespace, name });
    const cached = this.cached(namespace, name);
    return workflow && cached?.metadata.resourceVersion === workflow.metadata.resourceVersion ? cached : workflow;
  }

  /** Why it cannot run, if it cannot. */
  faultOf(workflow: Stored<Workflow>): string | undefined {
    const { errors } = this.#findingsOf(workflow);
    return errors ? `Workflow "${workflow.metadata.name}" is not valid: ${errors}` : undefined;
  }

  #findingsOf(workflow: Workflow) {
    const findings = this.#findings.get(workflow) ?? describeFindings(workflow, this.#maxRuns);
    this.#findings.set(workflow, findings);
    return findings;
  }

  async #writeStatus(key: string): Promise<void> {
    const workflow = this.#cache.get(key);
    const { generation } = workflow?.metadata ?? {};
    // Replicas of two releases may judge differently, and must not go on undoing each other's word.
    if (!workflow || workflow.status?.observedGeneration === generation) return;
    const { errors, warnings } = this.#findingsOf(workflow);
    const verdict = errors
      ? ({ status: 'False', reason: 'GraphInvalid', message: errors } as const)
      : ({ status: 'True', reason: 'GraphValid', message: warnings } as const);
    const conditions = [{ type: 'Validated', ...verdict }];
    await writeConditions(this.#client, workflows, workflow, conditions, { observedGeneration: generation });
  }
}
