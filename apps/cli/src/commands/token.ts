import { readAnswer, send } from '@isomer/platform-client/http';
import { PlatformError } from '@isomer/service/errors';
import { command, type Group } from '../framework/command.ts';
import { required, text } from '../framework/flags.ts';

const HINTS: Record<number, string> = {
  401: 'Check --username and --password, and --authuri if the router has another login path.',
  404: 'Either the router requires no token, or it has another login path: see --authuri.',
};

const create = command({
  name: 'create',
  summary: 'Log in to the router, and print a token for "Authorization: Bearer"',
  examples: ['token create --username admin --password "$PASSWORD"'],
  flags: {
    username: required(text('name', "the router's user name")),
    password: required(text('password', "the router's password")),
    authuri: text('path', 'the login path (default: $FISSION_AUTH_URI, else /auth/login)'),
  },
  async run(session, { username, password, authuri }) {
    const path = authuri || session.host.variables.FISSION_AUTH_URI || '/auth/login';
    const response = await send(await (await session.target()).addressOf('routerUrl'), {
      method: 'POST',
      path: encodeURI(path.replace(/^\/?/, '/')),
      headers: { 'content-type': 'application/json' },
      body: Buffer.from(JSON.stringify({ username, password })),
    });
    const answer = await readAnswer(response);
    const { statusCode = 0 } = response;
    if (statusCode !== 201) {
      const message = `The router answered the login with ${statusCode} (${answer.trim().slice(0, 200)}).`;
      throw new PlatformError('LOGIN_REFUSED', message, { hint: HINTS[statusCode] });
    }
    session.terminal.result(String(JSON.parse(answer).accesstoken));
  },
});

export const token: Group = { commands: [create] };
