import { readAnswer, send } from '@isomer/platform-client/http';
import { PlatformError } from '@isomer/service/errors';
import type { Session } from '../session.ts';

/** Reads the router's answer at `/_version`. */
export const versionIn = (answer: string) => String(JSON.parse(answer).Build.Version).replace(/^v/, '');

export async function platformVersion(session: Session): Promise<string> {
  const token = session.host.variables.FISSION_AUTH_TOKEN;
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const router = await (await session.target()).addressOf('routerUrl');
  const response = await send(router, { path: '/_version', headers, idleMs: 10_000 });
  const answer = await readAnswer(response);
  if (response.statusCode === 200) return versionIn(answer);
  const hint = response.statusCode === 401 ? ' Set FISSION_AUTH_TOKEN to a token from `isomer token create`.' : '';
  throw new PlatformError(
    'NO_VERSION',
    `The router answered ${response.statusCode} when asked for its version.${hint}`,
  );
}
