import { functions } from '@isomer/api';
import { isAutomatic, publish } from '@isomer/releases';
import { describeError, errorCode } from '@isomer/service/errors';
import { find } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

/** The controller would do it in a moment. Doing it here lets the user's next command name the version. */
export async function publishIfAutomatic(target: Target, name: string): Promise<void> {
  const fn = await find(target, functions, name);
  if (!fn || !isAutomatic(fn)) return;
  try {
    const { version } = await publish(target.client, fn.metadata, { automatic: true });
    target.terminal.progress(`Published as version ${version.metadata.name}.`);
  } catch (error) {
    if (errorCode(error) === 'BUILD_PENDING') target.terminal.progress('A version is published when the build ends.');
    else target.terminal.warn(`No version was published. ${describeError(error)}`);
  }
}
