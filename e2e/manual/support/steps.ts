// Divides a block into what a reader types at one prompt, with what the page says will happen.
import type { Block } from './pages.ts';

export interface Step {
  source: string;
  /** The words of each program that it starts, without their quotes. */
  commands: string[][];
  /** Text that it must print. Each `…` stands for any text. */
  prints: string[];
  exitCode: number;
  /** The outcome takes a moment, so the step is repeated until it comes. */
  isSoon: boolean;
}

const WORD = /(?:[$<]\([^)]*\)|'[^']*'|"(?:\$\([^)]*\)|[^"\\]|\\[\s\S])*"|\\.|[^\s|;&<>'"\\])+/;
const TOKEN = new RegExp(`#.*|\\\\\\n|\\n|[|;&]+|\\d?(?:>>?|<(?!\\())&? *${WORD.source}|${WORD.source}`, 'g');
const ASSIGNMENT = /^\w+=/;

function commandsIn(source: string): string[][] {
  const commands: string[][] = [[]];
  const inner: string[][] = [];
  for (const [token] of source.matchAll(TOKEN)) {
    const words = commands.at(-1) ?? [];
    if (/^(#|\\\n|\d?(>|<(?!\()))/.test(token)) continue;
    if (/^[\n|;&]/.test(token)) commands.push([]);
    else if (words.length > 0 || !ASSIGNMENT.test(token)) words.push(token.replace(/['"]/g, ''));
    for (const [, substituted] of token.matchAll(/^'[^']*'|[$<]\(([^)]*)\)/g))
      inner.push(...commandsIn(substituted ?? ''));
  }
  return [...inner, ...commands].filter((words) => words.length > 0);
}

function stepOf(source: string, comments: string[], prints: string[] = []): Step {
  const said = (pattern: RegExp) => comments.flatMap((comment) => pattern.exec(comment)?.[1] ?? []);
  return {
    source: source.trim(),
    commands: commandsIn(source),
    prints: [...prints, ...said(/\bprints: (.+)/)],
    exitCode: Number(said(/\bexits with (\d+)/)[0] ?? 0),
    isSoon: said(/\b(soon) prints: /).length > 0,
  };
}

/** A comment belongs to the command that it follows, on the same line or below. */
function stepsOfScript(script: string): Step[] {
  const parts: { start: number; end: number; comments: string[] }[] = [];
  let isAtPrompt = true;
  for (const { 0: token, index } of script.matchAll(TOKEN)) {
    if (token === '\n') isAtPrompt = true;
    else if (token.startsWith('#')) parts.at(-1)?.comments.push(token);
    else {
      if (isAtPrompt) parts.push({ start: index, end: index, comments: [] });
      Object.assign(parts.at(-1) ?? {}, { end: index + token.length });
      isAtPrompt = false;
    }
  }
  return parts.map(({ start, end, comments }) => stepOf(script.slice(start, end), comments));
}

/** In a `console` block, a command follows `$ `, and the lines below it are its output. */
function stepsOfSession(session: string): Step[] {
  return session
    .split(/^\$ /m)
    .slice(1)
    .map((part) => {
      const [source = '', ...output] = part.split('\n').map((line) => line.trim());
      return stepOf(source, [], output.filter(Boolean));
    });
}

export const stepsOf = ({ language, text }: Pick<Block, 'language' | 'text'>): Step[] =>
  language === 'console' ? stepsOfSession(text) : stepsOfScript(text);

/** What follows `isomer` or `./dev isomer`. `./dev up` is `isomer up`. */
export function cliArguments(words: string[]): string[] | undefined {
  const [program, ...rest] = words[0] === 'sudo' ? words.slice(1) : words;
  if (program === 'isomer' || (program === './dev' && rest[0] === 'up')) return rest;
  return program === './dev' && rest[0] === 'isomer' ? rest.slice(1) : undefined;
}
