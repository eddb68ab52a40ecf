import { CONSOLE_URL_KEY } from '@isomer/protocol/discovery';
import { publishedUrl } from '../target/published.ts';
import { unlessForbidden } from '../target/refusals.ts';
import { type Check, ok } from './finding.ts';
import { deploymentState, silenceAt } from './services.ts';

const NAME = 'console';

export const webConsole: Check = {
  name: NAME,
  async run(scope) {
    const url = await publishedUrl(scope, CONSOLE_URL_KEY);
    if (!url) return [];
    const state = await (scope.kind === 'cluster'
      ? deploymentState(scope, NAME).catch(unlessForbidden)
      : silenceAt(url, '/api/session'));
    return state && state.status !== 'ok' ? state : ok(`At ${url}. Open it with \`isomer console\`.`);
  },
};
