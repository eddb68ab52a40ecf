// Does what a page says, as a reader with a new platform and a copy of the examples would.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { User } from '../../standalone/cli-support.ts';
import { eventually } from '../../support/patience.ts';
import { DEFAULT_ADDRESS, objectionTo } from './confinement.ts';
import { isRun, type Page, ROOT } from './pages.ts';
import { cliArguments, type Step, stepsOf } from './steps.ts';
import { Terminal } from './terminal.ts';

/** The real one would first install and build, which ./dev has done before any test. See workspace/launcher.test.ts. */
const DEV = `#!/bin/sh\nshift\nISOMER_COMMAND='./dev isomer' exec isomer "$@"\n`;

/** So that an answer of 400 or more is a failure, unless it is a refusal whose text the page gives. */
const CURLRC = 'fail-with-body\nsilent\nshow-error\n';
const CURL_HTTP_ERROR = 22;
const CURL_REFUSAL = /curl: \(22\) .* 4\d\d/;
const SOON_MS = 60_000;

const withoutSpaces = (text: string) => text.replace(/\s+/g, '');

function isPrinted(stated: string, output: string): boolean {
  const pieces = withoutSpaces(stated).split('…');
  const pattern = pieces.map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('.*');
  return new RegExp(pattern).test(withoutSpaces(output));
}

function flagsOfUp({ commands: [words = []] }: Step): string[] | undefined {
  const [command, ...flags] = cliArguments(words) ?? [];
  return command === 'up' ? flags : undefined;
}

/** Lends the platform the Python that the tests have set up, since a new home would need PyPI. */
function pythonVariables(): Record<string, string> {
  const python = execFileSync('sh', [join(ROOT, 'apps/runtime-python/src/setup.sh')], { encoding: 'utf8' }).trim();
  return { ISOMER_CACHE_DIR: join(python, '../../..'), ISOMER_PYTHON: process.env.ISOMER_PYTHON ?? '' };
}

async function take(step: Step, place: string, terminal: Terminal, address: string): Promise<void> {
  const here = (text: string) => text.replace(DEFAULT_ADDRESS, address);
  const { exitCode, output } = await terminal.type(here(step.source));
  const failure = (what: string) => new Error(`${place}: ${step.source}\n${what}. It printed:\n${output}`);
  if (exitCode === undefined) throw failure('It did not end, or ended the shell');
  const showsRefusal = exitCode === CURL_HTTP_ERROR && CURL_REFUSAL.test(output) && step.prints.length > 0;
  if (exitCode !== step.exitCode && !showsRefusal) throw failure(`It exited with ${exitCode}`);
  const missing = step.prints.find((stated) => !isPrinted(here(stated), output));
  if (missing) throw failure(`It did not print "${missing}"`);
}

/** Rejects at the first command that does not do what the page says. */
export async function follow({ blocks }: Page): Promise<void> {
  const steps = blocks.filter(isRun).flatMap(stepsOf);
  for (const step of steps) {
    const objection = objectionTo(step);
    if (objection) throw new Error(`${step.source}\nNothing was run, since ${objection}.`);
  }
  const [up, ...laterUps] = steps.filter(flagsOfUp);
  if (laterUps.length > 0 || up?.prints.length || up?.source.includes('--port'))
    throw new Error('Nothing was run, since a page may have only one `up`, with no port and no stated output.');

  const user = new User();
  await using _ = { [Symbol.asyncDispose]: () => user.leave() };
  cpSync(join(ROOT, 'examples'), join(user.folder, 'examples'), { recursive: true });
  user.write({ dev: DEV, '.curlrc': CURLRC });
  chmodSync(join(user.folder, 'dev'), 0o755);
  // A page's `up` stays in the foreground of another terminal, so it is started here.
  const variables = steps.some(({ source }) => /\.py\b/.test(source)) ? pythonVariables() : {};
  const { url } = await user.up(up && flagsOfUp(up)?.join(' '), { variables });
  await using terminal = new Terminal(user.folder, {
    PATH: [join(ROOT, 'apps/cli/bin'), dirname(process.execPath), process.env.PATH].join(':'),
    KUBECONFIG: join(user.home, 'kubeconfig'),
    BROWSER: 'true',
  });

  for (const block of blocks) {
    if (block.file) user.write({ [block.file]: block.text });
    if (!isRun(block)) continue;
    for (const step of stepsOf(block).filter((step) => !flagsOfUp(step))) {
      const attempt = () => take(step, block.place, terminal, new URL(url).host);
      await (step.isSoon ? eventually(attempt, SOON_MS) : attempt());
    }
  }
}
