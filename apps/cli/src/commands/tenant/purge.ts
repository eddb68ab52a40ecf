import { billingUrlOf } from '@isomer/platform-client/billing';
import { poll } from '@isomer/platform-client/poll';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { text } from '../../framework/flags.ts';
import { prompt } from '../../input/prompt.ts';
import { counted } from '../../output/wording.ts';
import { duration, usageError } from '../../resources/shared-flags.ts';
import type { Session } from '../../session.ts';
import { requestPurge } from '../../tenants/controller.ts';
import { namespaceOperand, tenantTargetToChange } from '../../tenants/find.ts';

const PURGE_WAIT_MS = 300_000;
const PASSING_REFUSALS = ['STILL_LEAVING', 'BUSY'];

async function confirm({ host: { streams } }: Session, namespace: string, given: string | undefined): Promise<void> {
  const warning = `This erases namespace "${namespace}" with all of its code and data, for good.`;
  if (given === undefined && !streams.stdin.isTTY) throw usageError(warning, `To go on, add --confirm ${namespace}.`);
  const typed = given ?? (await prompt(streams, `${warning}\nType its name to go on: `));
  if (typed.trim() !== namespace) throw usageError(`The confirmation is not "${namespace}", so nothing was erased.`);
}

export const purge = command({
  name: 'purge',
  summary: 'Erase a namespace whose tenant was disabled, with all of its code and data',
  details:
    'It cannot be undone: run `tenant export` first. Only its invoices are kept. If it is interrupted, run it again.',
  examples: ['tenant purge acme', 'tenant purge acme --confirm acme'],
  operands: namespaceOperand,
  flags: {
    confirm: text('namespace', 'the namespace once more (default: it asks)'),
    timeout: duration('how long to wait until all is gone (default: 5m)'),
  },
  async run(session, { timeout = PURGE_WAIT_MS, ...flags }, operands) {
    const target = await tenantTargetToChange(session, operands);
    const { namespace, terminal } = target;
    await confirm(session, namespace, flags.confirm);
    const total = { keys: 0, streams: 0, messages: 0, archives: 0 };
    let obstacle = '';
    let hasSaidBusy = false;
    const isComplete = await poll(async () => {
      try {
        const { erased, isComplete } = await requestPurge(target);
        for (const kind of Object.keys(total) as (keyof typeof total)[]) total[kind] += erased[kind];
        obstacle = `Kubernetes is still deleting it: \`kubectl describe namespace ${namespace}\` says what remains.`;
        return isComplete || undefined;
      } catch (error) {
        if (!PASSING_REFUSALS.includes(errorCode(error) ?? '')) throw error;
        obstacle = (error as Error).message;
        // After a crash, that is the lock of the purge that died, which lasts for minutes.
        if (errorCode(error) === 'BUSY' && !hasSaidBusy) {
          terminal.progress(`${obstacle} This waits for that.`);
          hasSaidBusy = true;
        }
        return undefined;
      }
    }, timeout);
    if (!isComplete) {
      throw new PlatformError('TIMED_OUT', `"${namespace}" was not purged within ${timeout / 1000} s. ${obstacle}`, {
        hint: 'Run this again to finish.',
      });
    }
    const parts = [
      counted(total.archives, 'archive'),
      counted(total.keys, 'key'),
      counted(total.streams, 'topic'),
      counted(total.messages, 'message'),
    ];
    terminal.result(`namespace '${namespace}' purged, with ${parts.join(', ')}`);
    if (await billingUrlOf(target).catch(() => undefined)) {
      terminal.note('Its usage and history are erased too. Its invoices are kept: see `isomer invoice list -A`.');
    }
  },
});
