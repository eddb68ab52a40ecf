import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

const USAGE = 'Usage: ./dev test:chaos [--short] [--seed N] [--minutes N]';
/** Past the most, the platform's retention would delete runs that the judge looks for. */
const MINUTES = { least: 2, usual: 30, most: 120 };

export interface Options {
  seed: number;
  minutes?: number;
}

function whole(flag: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new Error(`--${flag} takes a whole number from ${least} to ${most}, which "${text}" is not.`);
}

/** The short form has no minutes, and a fixed seed unless it is given one. */
export function parseOptions(args: string[]): Options {
  const options = { short: { type: 'boolean' }, seed: { type: 'string' }, minutes: { type: 'string' } } as const;
  const { short, seed: givenSeed, minutes } = parseArgs({ args, options }).values;
  if (short && minutes !== undefined) throw new Error('Give --short or --minutes, not both.');
  const seed = whole('seed', givenSeed ?? String(short ? 1 : randomInt(1_000_000)), 0, 2 ** 32);
  return short
    ? { seed }
    : { seed, minutes: whole('minutes', minutes ?? String(MINUTES.usual), MINUTES.least, MINUTES.most) };
}

export function optionsOrExit(): Options {
  try {
    return parseOptions(process.argv.slice(2));
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

// Run alone, it refuses bad flags before a cluster is started for them.
if (import.meta.main) optionsOrExit();
