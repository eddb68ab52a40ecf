import { readAnswer, send } from '@isomer/platform-client/http';
import { describeError, PlatformError } from '@isomer/service/errors';
import { action } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { outputFlag, show } from '../output/formats.ts';
import { formatFields } from '../output/table.ts';
import type { Session } from '../session.ts';

export async function platformVersion(session: Session): Promise<string> {
  const token = session.host.variables.FISSION_AUTH_TOKEN;
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const router = await (await session.target()).addressOf('routerUrl');
  const response = await send(router, { path: '/_version', headers, idleMs: 10_000 });
  const answer = await readAnswer(response);
  if (response.statusCode === 200) return String(JSON.parse(answer).Build.Version).replace(/^v/, '');
  const hint = response.statusCode === 401 ? ' Set FISSION_AUTH_TOKEN to a token from `isomer token create`.' : '';
  throw new PlatformError(
    'NO_VERSION',
    `The router answered ${response.statusCode} when asked for its version.${hint}`,
  );
}

function serverVersion(session: Session): Promise<string | undefined> {
  return platformVersion(session).catch(
    (error: unknown) => void session.terminal.warn(`The platform's version is unknown. ${describeError(error)}`),
  );
}

export const version = action({
  examples: ['version', 'version --client-only -o json'],
  flags: { 'client-only': toggle('do not ask the platform'), ...outputFlag },
  async run(session, flags) {
    const versions = {
      client: session.host.version,
      server: flags['client-only'] ? undefined : await serverVersion(session),
    };
    await show(session.terminal, flags.output, versions, () => formatFields(versions));
  },
});
