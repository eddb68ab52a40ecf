import type { ErrorFacts, LogRecord } from './record.ts';

const LEVEL_COLOURS: Record<string, number> = { debug: 2, info: 32, warn: 33, error: 31, fatal: 31 };
const DIM = 2;

/** What would move a terminal's cursor, break the line or reorder it. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const printable = (text: string) =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Later lines are indented, so that none can pass for an entry. */
const indented = (text: string) => text.trimEnd().split('\n').map(printable).join('\n    ');

function errorText({ type, message, hint, stack = '', cause }: ErrorFacts): string {
  const frames = stack.split('\n').filter((line) => line.startsWith('    at '));
  const lines = [`${type}: ${message}${hint ? ` ${hint}` : ''}`, ...frames.map((frame) => frame.slice(2))];
  return [...lines, ...(cause ? [`caused by ${errorText(cause)}`] : [])].join('\n');
}

/** A line for people. */
export function asText(record: LogRecord, hasColour: boolean): string {
  const { time, level, service = 'isomer', msg = '', err, ...fields } = record;
  const paint = (colour: number | undefined, text: string) => (hasColour ? `\x1b[${colour}m${text}\x1b[0m` : text);
  const details = Object.entries(fields).map(
    ([name, value]) => ` ${paint(DIM, `${printable(name)}=`)}${printable(JSON.stringify(value))}`,
  );
  const head = `${paint(DIM, time.slice(11, 23))} ${paint(LEVEL_COLOURS[level], level.padEnd(5))} ${service}:`;
  return `${head} ${indented(msg)}${details.join('')}${err ? indented(`\n${errorText(err as ErrorFacts)}`) : ''}\n`;
}
