// What can be told of the manual without a platform.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { faultIn, withProgram } from './support/command-tree.ts';
import { objectionTo } from './support/confinement.ts';
import { anchorsOf, codeSpansOf, hasCommands, isRun, linksOf, parsePage, ROOT, readPages } from './support/pages.ts';
import { stepsOf } from './support/steps.ts';

const pages = readPages();
const script = (text) => stepsOf({ language: 'sh', text });

function commandFaults(page) {
  const inBlocks = page.blocks.filter(hasCommands).flatMap(stepsOf);
  const inProse = codeSpansOf(page).flatMap((span) => script(span.replaceAll('\n', ' ')));
  return [...inBlocks, ...inProse]
    .flatMap(({ commands }) => commands.map(withProgram))
    .filter(faultIn)
    .map((words) => `${page.path}: ${words.join(' ')}: ${faultIn(words)}`);
}

function unfitBlocks({ blocks, prose }) {
  return blocks.flatMap((block) => {
    const objections = isRun(block) ? stepsOf(block).flatMap((step) => objectionTo(step) ?? []) : [];
    return [
      ...objections.map((objection) => `${objection}, so it needs <!-- not run: REASON -->`),
      ...(block.file && !prose.includes(`\`${block.file}\``) ? [`the text does not name ${block.file}`] : []),
      ...(!block.language && /^(\$ |isomer |\.\/dev )/m.test(block.text) ? ['it has commands and no language'] : []),
    ].map((fault) => `${block.place}: ${fault}`);
  });
}

function brokenLinks(page) {
  const resolves = (link) => {
    const [file, anchor] = link.split('#');
    const path = file ? join(dirname(page.path), file) : page.path;
    const target = file ? pages.find((other) => other.path === path) : page;
    return anchor ? target && anchorsOf(target).includes(anchor) : existsSync(join(ROOT, path));
  };
  return linksOf(page).flatMap((link) => (resolves(link) ? [] : `${page.path}: ${link}`));
}

describe('the manual', () => {
  test('names only commands and flags that exist', () => expect(pages.flatMap(commandFaults)).toEqual([]));

  test('marks each block that cannot be run', () => expect(pages.flatMap(unfitBlocks)).toEqual([]));

  test('has no broken link', () => expect(pages.flatMap(brokenLinks)).toEqual([]));

  test("is listed whole in the README's index", () => {
    const readme = pages.find(({ path }) => path === 'README.md');
    const listed = linksOf({ ...readme, prose: readme.prose.split('\n## Manual\n')[1] });
    expect(pages.map(({ path }) => path).filter((path) => /^docs\//.test(path) && !listed.includes(path))).toEqual([]);
  });
});

describe('these checks', () => {
  const page = (markdown) => parsePage('docs/page.md', markdown);
  const block = (text, info = 'sh') => `\`\`\`${info}\n${text}\n\`\`\`\n`;

  test.each([
    [block('A=1 isomer fn lsit'), 'no command lsit'],
    [block('id=$(./dev isomer fn test a \\\n  --later)'), 'no flag --later'],
    [`<!-- not run: a reason -->\n\n${block('echo | isomer up --port 1 -x')}`, 'no flag -x'],
    [block('$ ./dev tset\nok', 'console'), 'no command tset'],
    ['Use `fn logs --tale`.', 'no flag --tale'],
  ])('find the wrong command in %j', (markdown, fault) => {
    expect(commandFaults(page(markdown))).toEqual([expect.stringContaining(fault)]);
  });

  test.each([
    block('curl https://example.com'),
    block('curl http://127.0.0.1:8899'),
    block('curl localhost/hello'),
    block('export KUBECONFIG=~/.kube/config'),
    block('echo list | xargs helm'),
    block('echo `helm`'),
    block('isomer mqt create a --metadata address=redis.example.com:6379'),
    block('echo "$(helm list)"'),
    block('sudo isomer status'),
    block('./dev test'),
    block('isomer status', ''),
    block('1', 'js file=unnamed.js'),
  ])('refuse %j', (markdown) => expect(unfitBlocks(page(markdown))).toHaveLength(1));

  test('find broken links', () => {
    const links = '# `A` b?\n[1](#a-b) [2](#c) [3](cli.md) [4](absent.md) [5](cli.md#absent)';
    expect(brokenLinks(page(links)).map((fault) => fault.split(' ')[1])).toEqual(['#c', 'absent.md', 'cli.md#absent']);
  });

  test('give each command the comments that follow it', () => {
    expect(script("a '#\n' \\\n  b > c # exits with 2, and prints: d\n# soon prints: e\nf\n")).toMatchObject([
      { source: "a '#\n' \\\n  b > c", commands: [['a', '#\n', 'b']], exitCode: 2, prints: ['d', 'e'], isSoon: true },
      { source: 'f', exitCode: 0, prints: [], isSoon: false },
    ]);
  });
});
