import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import { transformWithoutNode } from '../src/load/source.ts';

test('without help from Node, enums and parameter properties run, and lines stay where they were', () => {
  const source = `enum Size {\n  Large = 7,\n}\nclass Box {\n  constructor(public size: Size) {}\n}\nnew Box(Size.Large).size;`;
  const code = transformWithoutNode(source);
  expect([runInNewContext(code), code.split('\n').length]).toEqual([7, 7]);
});

test('a namespace is refused by name rather than dropped', () => {
  expect(() => transformWithoutNode('enum A {}\nexport namespace Util { export const a = 1; }')).toThrow(
    'namespace Util',
  );
});
