// What is shipped for monitoring, read as its users get it.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

const pathOf = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
const read = (name) => readFileSync(pathOf(name), 'utf8');

export const RULE_FILE = pathOf('infra/chart/alerts.yaml');
export const alerts = parse(readFileSync(RULE_FILE, 'utf8')).groups.flatMap(({ rules }) => rules);

const FOLDER = 'infra/chart/generated/dashboards';
export const dashboards = readdirSync(pathOf(FOLDER)).map((name) => JSON.parse(read(`${FOLDER}/${name}`)));

export const queriesOf = ({ uid, panels }) =>
  panels.flatMap(({ title, targets = [] }) => targets.map((target) => ({ ...target, title: `${uid}: ${title}` })));

export const manual = read('docs/monitoring.md');

const codeIn = (cell) => Array.from(cell.matchAll(/`([^`]+)`/g), ([, code]) => code);
const SHORTHANDS = {
  _function_: '`function_namespace`, `function_name`, `function_version`',
  _trigger_: '`trigger_namespace`, `trigger_name`',
};

/** The rows of the manual's tables of metrics, by name. */
export const documented = new Map(
  manual.split('\n').flatMap((line) => {
    const [, names, labels, replicas] = line.split('|').map((cell) => cell.trim());
    if (!['sum', 'max', 'each'].includes(replicas)) return [];
    const spelt = labels.replace(/\b_(function|trigger)_\b/g, (word) => SHORTHANDS[word]);
    return codeIn(names).map((name) => [name, { labels: codeIn(spelt), replicas }]);
  }),
);

/** Each selector of a query: the metric's name, its matchers, and the text before it. */
export function selectorsIn(query) {
  const selector = /\b(?:by|on) \([^)]*\)|\b((?:fission|isomer|http|process|rest|workqueue)_\w+|up\b)(\{[^}]*\})?/g;
  return [...query.matchAll(selector)]
    .filter(([, name]) => name)
    .map((found) => ({ name: found[1], matchers: found[2] ?? '', before: query.slice(0, found.index) }));
}
