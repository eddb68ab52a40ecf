import { traceField } from '@isomer/service/tracing';
import { z } from 'zod';

/**
 * The link: one signed WebSocket from each router to the executor, carrying one JSON message per frame. Routers say
 * how calls are doing; the executor says which instances to use. Each side ignores a message that it cannot read, so
 * that the two can be upgraded separately.
 */
export const LINK_PATH = '/v1/link';
export const MAX_LINK_MESSAGE_BYTES = 1024 * 1024;
/** Each side pings this often, and drops a link that missed two pings. */
const LINK_PING_MS = 5000;

const count = z.number().int().min(0);

const instanceAddress = z.object({
  /** Unique for all time: a pod's name, or the name that the process driver made up. */
  id: z.string(),
  host: z.string(),
  port: z.number().int().min(1).max(65_535),
  /** How many calls it takes at once. */
  slots: count,
  /** It takes one call in its life. */
  onceOnly: z.boolean(),
  /** Its runtime turns away calls beyond `slots`, and answers `Expect: 100-continue` first. */
  refuses: z.boolean(),
  /** Its enforced memory limit. Absent if it has none. */
  memoryMb: count.optional(),
  /** Names the code and settings that it runs. Absent only from an executor of a release without billing. */
  revision: z.string().optional(),
});
export type InstanceAddress = z.output<typeof instanceAddress>;

/** How one function's calls are doing on one router. Sent only while it has calls, and once after the last. */
const load = z.object({
  type: z.literal('load'),
  functionUid: z.string(),
  waiting: count,
  longestWaitMs: z.number().min(0),
  /** The wait of one of those calls, if the router traces. */
  trace: traceField,
  /** Calls that ended since the previous report, and how long they held their slots in all. */
  finished: count,
  finishedMs: z.number().min(0),
  /** Calls now running on each instance that was used since the previous report. */
  running: z.record(z.string(), count),
});
export type LoadReport = z.output<typeof load>;

/** A call failed on an instance, so the executor is to keep what it printed. Sent as it ends, and before `released`. */
const failed = z.object({
  type: z.literal('failed'),
  functionUid: z.string(),
  instanceId: z.string(),
  callId: z.string(),
  /** How long ago the instance was given the call. The two sides' clocks need not agree. */
  elapsedMs: z.number().min(0),
  /** No whole answer came, as in a crash or a timeout, so the instance's last words may tell why. */
  isUnanswered: z.boolean(),
});
export type FailedCall = z.output<typeof failed>;

const routerMessage = z.discriminatedUnion('type', [
  load,
  failed,
  /** This router has no call on the draining instance and will send it none. */
  z.object({ type: z.literal('released'), instanceId: z.string() }),
  /** The instance had its one call. */
  z.object({ type: z.literal('spent'), functionUid: z.string(), instanceId: z.string() }),
  /** A call got no answer. The instance is not to be given up on before `patienceMs` have passed. */
  z.object({
    type: z.literal('doubt'),
    functionUid: z.string(),
    instanceId: z.string(),
    patienceMs: z.number().min(0),
  }),
  z.object({ type: z.literal('caught-up'), barrier: count }),
]);
export type RouterMessage = z.output<typeof routerMessage>;

const executorMessage = z.discriminatedUnion('type', [
  /** Replaces the function's instances. The router answers `released` for each that is draining. */
  z.object({
    type: z.literal('instances'),
    functionUid: z.string(),
    serving: z.array(instanceAddress),
    draining: z.array(z.string()),
  }),
  /** No instance is coming, so waiting calls should fail. */
  z.object({
    type: z.literal('failure'),
    functionUid: z.string(),
    message: z.string(),
    /** The field of the tenant's `quotas` that is the cause, if one is. */
    quota: z.string().optional(),
  }),
  /** A router has doubted the instance. None is to use it before `vouch`, or before `patienceMs` and a probe have passed. */
  z.object({
    type: z.literal('doubted'),
    functionUid: z.string(),
    instanceId: z.string(),
    patienceMs: z.number().min(0),
  }),
  /** The doubted instance is well. */
  z.object({ type: z.literal('vouch'), functionUid: z.string(), instanceId: z.string() }),
  /** Ends the `instances` messages that open a link: a function that had none has no instances. */
  z.object({ type: z.literal('listed') }),
  /** The router answers `caught-up` once it has acted on everything before this. */
  z.object({ type: z.literal('barrier'), barrier: count }),
]);
export type ExecutorMessage = z.output<typeof executorMessage>;

function read<Message>(schema: z.ZodType<Message>, text: string): Message | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export const readRouterMessage = (text: string) => read(routerMessage, text);
export const readExecutorMessage = (text: string) => read(executorMessage, text);

interface PingSocket {
  ping(): void;
  terminate(): void;
  on(event: 'pong' | 'message' | 'close', listener: () => void): unknown;
}

/** Ends an open link whose other side has gone silent, which TCP alone can take hours to notice. */
export function dropWhenSilent(socket: PingSocket, pingMs = LINK_PING_MS): void {
  let missed = 0;
  const heard = () => {
    missed = 0;
  };
  const timer = setInterval(() => (missed++ < 2 ? socket.ping() : socket.terminate()), pingMs);
  socket.on('pong', heard);
  socket.on('message', heard);
  socket.on('close', () => clearInterval(timer));
}
