import { text, toggle, type Values } from '../framework/flags.ts';
import { invocationModeFlag } from '../resources/async-flags.ts';
import { settingFlags } from '../resources/function-flags.ts';
import { keepPrefixFlag, pathFlags } from '../resources/routes.ts';
import { environmentFlag } from '../resources/shared-flags.ts';

export const deployFlags = {
  name: text('name', "the function's name (default: made from the file's or folder's)"),
  watch: toggle('deploy again whenever a file is saved', { short: 'w' }),
  build: toggle(
    'have the platform install the dependencies (default: if they are not in the folder); --build=false never does',
  ),
  ...pathFlags('all but CONNECT and TRACE'),
  ...keepPrefixFlag,
  host: text('host', 'serve only requests with this Host header; empty for any'),
  ...invocationModeFlag,
  private: toggle('give it no public URL; --private=false undoes that'),
  env: environmentFlag("the environment to run in (default: the language's, which is created if missing)"),
  'env-file': text('file', 'variables from a .env file, which are kept in the Secret NAME-env'),
  ...settingFlags,
  fntimeout: { ...settingFlags.fntimeout, aliases: ['ft', 'timeout'] },
  maxmemory: { ...settingFlags.maxmemory, aliases: ['memory'] },
  requestsperpod: { ...settingFlags.requestsperpod, help: 'the most calls at once in one instance (default: 100)' },
};

export type DeployValues = Values<typeof deployFlags>;
