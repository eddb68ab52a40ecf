import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { DASHBOARDS_FOLDER, dashboardFiles } from '../src/index.ts';

const files = dashboardFiles();

test("the chart's dashboards are those that `node packages/monitoring/scripts/generate.ts` writes", () => {
  expect(readdirSync(DASHBOARDS_FOLDER).sort()).toEqual(files.map(({ name }) => name).sort());
  const stored = (name) => readFileSync(new URL(name, DASHBOARDS_FOLDER), 'utf8').replaceAll('\r\n', '\n');
  expect(files.filter(({ name, text }) => stored(name) !== text).map(({ name }) => name)).toEqual([]);
});

test.each(files)('$name fills the grid without overlap, and uses exactly the variables that it has', ({ text }) => {
  const { panels, templating } = JSON.parse(text);
  const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) =>
    Array.from({ length: w * h }, (_, at) => (y + Math.floor(at / w)) * 24 + x + (at % w)),
  );
  expect(cells.sort((a, b) => a - b)).toEqual([...cells.keys()]);
  const used = new Set(Array.from(text.matchAll(/\$\{?([a-z]\w*)/g), ([, name]) => name));
  expect([...used].sort()).toEqual(templating.list.map(({ name }) => name).sort());
});
