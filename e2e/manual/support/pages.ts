// The repository's Markdown files, taken apart as far as their tests need.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../../..');

export interface Block {
  /** `docs/cli.md:12` */
  place: string;
  language: string;
  text: string;
  /** From `file=NAME` after the language. The reader saves the block under that name. */
  file?: string;
  /** From `<!-- not run: REASON -->` before the block, or `<!-- none run: REASON -->` anywhere on the page. */
  whyNotRun?: string;
}

export interface Page {
  path: string;
  blocks: Block[];
  /** All but the blocks. */
  prose: string;
}

const BLOCK = /(?:<!-- not run: (?<why>.+) -->\s*?)?^(?<indent> *)```(?<info>.*)\n(?<text>[\s\S]*?)^ *```$/gm;
const SHELLS = ['sh', 'bash', 'shell', 'console'];

export function parsePage(path: string, markdown: string): Page {
  const prose = markdown.replace(BLOCK, '');
  const whyNoneRun = /^<!-- none run: (.+) -->$/m.exec(prose)?.[1];
  const blocks = [...markdown.matchAll(BLOCK)].map(({ groups = {}, index }) => {
    const { why, indent = '', info = '', text = '' } = groups;
    return {
      place: `${path}:${markdown.slice(0, index).split('\n').length}`,
      language: info.split(' ')[0] ?? '',
      text: text.replace(new RegExp(`^${indent}`, 'gm'), ''),
      file: / file=(\S+)/.exec(info)?.[1],
      whyNotRun: why ?? whyNoneRun,
    };
  });
  return { path, blocks, prose };
}

export function readPages(): Page[] {
  const patterns = ['*.md', '{docs,examples,infra}/**/*.md', '{apps,packages,e2e}/*/*.md'];
  return globSync(patterns, { cwd: ROOT, exclude: ['**/node_modules'] })
    .sort()
    .map((path) => parsePage(path, readFileSync(join(ROOT, path), 'utf8')));
}

export const hasCommands = ({ language, file }: Block) => SHELLS.includes(language) && !file;

export const isRun = (block: Block) => hasCommands(block) && !block.whyNotRun;

const CODE_SPAN = /`([^`]+)`/g;

export const codeSpansOf = ({ prose }: Page) => [...prose.matchAll(CODE_SPAN)].map(([, code = '']) => code);

/** The targets that are in the repository. */
export function linksOf({ prose }: Page): string[] {
  const targets = [...prose.replace(CODE_SPAN, '').matchAll(/\]\(([^)\s]+)\)/g)].map(([, target = '']) => target);
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

/** As GitHub makes them from headings. */
export function anchorsOf({ prose }: Page): string[] {
  const slugs = [...prose.matchAll(/^#+ (.+)$/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}
