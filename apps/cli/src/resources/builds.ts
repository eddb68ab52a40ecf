import { environments, type Package, packages, type Stored } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import {
  BUILD_OBSTACLES,
  BUILD_REQUEST_ANNOTATION,
  BUILD_SUCCEEDED,
  hasPayload,
  isRecordCurrent,
} from '@isomer/protocol/builds';
import { MAX_TIMER_MS } from '@isomer/service/clock';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { toggle } from '../framework/flags.ts';
import { inNamespace } from '../output/wording.ts';
import { LiveLog } from '../target/build-log.ts';
import { unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { find, mustFind, update } from './store.ts';

/** The builder has a time limit of its own. This one is for a builder that is gone, or a very long queue. */
const LONGEST_WAIT_MS = 2 * 3_600_000;
/** Longer than it takes a second replica to take over. */
const UNHEEDED_MS = 30_000;
const LONGEST_PAUSE_MS = 250;

export const buildWaitFlag = { wait: toggle('follow the build of the source, and fail if it does') };

export interface BuildOutcome {
  /** `pending` is a build that cannot start, and `message` says why. */
  status: 'succeeded' | 'none' | 'failed' | 'pending';
  message: string;
  pkg: Stored<Package>;
}

type Stage = BuildOutcome | { status: 'unheeded' | 'waiting' | 'running'; message: string; pkg: Stored<Package> };

export interface FollowOptions {
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Takes the log's lines, and also those of a build that had succeeded already. By default they are progress. */
  print?: ((line: string) => void) | undefined;
}

/** How far the build of the Package as it is now has come. A status about an earlier source does not count. */
export async function stageOf(target: Target, name: string): Promise<Stage> {
  const pkg = await mustFind(target, packages, name);
  if (!hasPayload(pkg.spec.source)) {
    return hasPayload(pkg.spec.deployment)
      ? { status: 'none', message: 'The package needs no build.', pkg }
      : { status: 'failed', message: 'The package has no code.', pkg };
  }
  const { name: environmentName } = pkg.spec.environment;
  const environment = environmentName
    ? await find(target, environments, environmentName).catch(unlessForbidden)
    : undefined;
  const condition = currentCondition(pkg, BUILD_SUCCEEDED);
  const status = pkg.status?.buildstatus || 'pending';
  if (!condition || !isRecordCurrent(pkg, environment) || (status === 'pending' && condition.status !== 'Unknown'))
    return { status: 'unheeded', message: 'The builder has not acted on it yet.', pkg };
  const { reason, message } = condition;
  const isBlocked = BUILD_OBSTACLES.some((obstacle) => obstacle === reason);
  return status === 'pending' && !isBlocked ? { status: 'waiting', message, pkg } : { status, message, pkg };
}

const isOutcome = (stage: Stage): stage is BuildOutcome => !['unheeded', 'waiting', 'running'].includes(stage.status);

function unheeded(name: string): PlatformError {
  return new PlatformError('TIMED_OUT', `Package "${name}" is saved, but no builder has acted on it.`, {
    hint: 'Check that the platform runs a builder and serves this namespace, with `isomer check`.',
  });
}

/** Prints the build's log as it comes, and gives its outcome. It throws if time runs out or the Package is deleted. */
async function followBuild(target: Target, name: string, options: FollowOptions = {}): Promise<BuildOutcome> {
  const { timeoutMs = LONGEST_WAIT_MS } = options;
  const { terminal } = target;
  const deadline = AbortSignal.timeout(Math.min(Math.max(0, Math.ceil(timeoutMs)), MAX_TIMER_MS));
  const signal = AbortSignal.any([deadline, ...(options.signal ? [options.signal] : [])]);
  const print = options.print ?? ((line: string) => terminal.progress(`  ${line}`));
  const isShown = options.print !== undefined || terminal.verbosity > 0;
  const live = new LiveLog(target, name, print);
  const seen = new Set<Stage['status']>();
  let heededAt = Date.now();
  const look = async () => {
    const stage = await stageOf(target, name);
    if (isOutcome(stage)) return stage;
    if (stage.status !== 'unheeded') heededAt = Date.now();
    else if (Date.now() - heededAt > UNHEEDED_MS) throw unheeded(name);
    if (isShown && !seen.has(stage.status)) {
      if (stage.status === 'waiting') terminal.progress(`The build of package "${name}" waits for its turn.`);
      if (stage.status === 'running') terminal.progress(`Building package "${name}".`);
    }
    seen.add(stage.status);
    if (isShown && stage.status === 'running') await live.follow(signal);
    if (stage.status === 'running') heededAt = Date.now();
    return undefined;
  };
  const outcome = await poll(look, timeoutMs, options.signal, LONGEST_PAUSE_MS);
  if (!outcome) {
    throw new PlatformError('TIMED_OUT', `Package "${name}" was not built within ${timeoutMs / 1000} s.`, {
      hint: `The build goes on. Follow it with \`isomer pkg logs ${name} -f${inNamespace(target)}\`.`,
    });
  }
  const log = outcome.pkg.status?.buildlog ?? '';
  if (!isShown && outcome.status === 'failed') new LiveLog(target, name, (line) => terminal.note(line)).replay(log);
  else if (isShown && (options.print || seen.size > 0 || outcome.status === 'failed')) live.replay(log);
  return outcome;
}

function buildFailure({ status, message, pkg }: BuildOutcome): PlatformError | undefined {
  const subject = `Package "${pkg.metadata.name}"`;
  if (status === 'pending') return new PlatformError('BUILD_PENDING', `${subject} cannot be built yet. ${message}`);
  return status === 'failed' ? new PlatformError('BUILD_FAILED', `${subject} failed to build. ${message}`) : undefined;
}

/** `followBuild`, for a caller that needs the code. */
export async function awaitBuild(target: Target, name: string, options?: FollowOptions): Promise<BuildOutcome> {
  const outcome = await followBuild(target, name, options);
  const failure = buildFailure(outcome);
  if (failure) throw failure;
  return outcome;
}

/** After a write to a Package. As in Fission, a command waits for no build unless it is asked to. */
export async function settleBuild(target: Target, name: string | undefined, wait: boolean | undefined): Promise<void> {
  const pkg = name && (await find(target, packages, name));
  if (!pkg || !hasPayload(pkg.spec.source)) return;
  if (wait) return void (await awaitBuild(target, name));
  const heeded = () => stageOf(target, name).then((stage) => (stage.status === 'unheeded' ? undefined : stage));
  const stage = await poll(heeded, UNHEEDED_MS);
  const trouble = stage ? isOutcome(stage) && buildFailure(stage) : unheeded(name);
  if (trouble) target.terminal.warn(trouble.message);
  else if (stage && !isOutcome(stage))
    target.terminal.progress(`Follow the build with \`isomer pkg logs ${name} -f${inNamespace(target)}\`.`);
}

/** Asks again for a build that failed. It is the one change of a status that a developer may make. */
export async function retryBuild({ client }: Target, { metadata }: Stored<Package>): Promise<void> {
  const change = { metadata: { resourceVersion: metadata.resourceVersion }, status: { buildstatus: 'pending' } };
  await client.patchStatus(packages, metadata, change).catch((error: unknown) => {
    // Then somebody else has asked, or has changed the source.
    if (errorCode(error) !== 'CONFLICT') throw error;
  });
}

/** Asks for a build that reuses no other, whatever the status. */
export async function forceBuild(target: Target, name: string): Promise<void> {
  await update(target, packages, name, (pkg) => {
    pkg.metadata.annotations = { ...pkg.metadata.annotations, [BUILD_REQUEST_ANNOTATION]: crypto.randomUUID() };
    return pkg;
  });
}
