import { unlessNotFound } from '@isomer/controller';
import { askAsOperator, pathBelow } from '@isomer/platform-client/billing';
import { PLANS_PATH, type PlanChange, type PlanSummary } from '@isomer/protocol/billing-api';
import { PlatformError } from '@isomer/service/errors';
import { someText } from '../../billing/flags.ts';
import { everywhereFlag, listReader, widestReader } from '../../billing/scope.ts';
import { command, type Group } from '../../framework/command.ts';
import { required, toggle } from '../../framework/flags.ts';
import { readTextInput } from '../../input/text.ts';
import { outputFlag, serialize, show, showTable } from '../../output/formats.ts';
import type { Column } from '../../output/table.ts';
import { ignoreNotFoundFlag } from '../../resources/commands.ts';
import { checkName } from '../../resources/names.ts';
import { nameFlag } from '../../resources/shared-flags.ts';

type Plans = { plans: PlanSummary[] };

const apply = command({
  name: 'apply',
  summary: 'Add or replace the plans in a YAML file',
  examples: ['plan apply -f plans.yaml', 'plan apply -f - --dry-run < plans.yaml'],
  flags: {
    file: required(someText('file', 'the file, or - for standard input', { short: 'f', positional: true })),
    'dry-run': toggle('check it and say what would change', { aliases: ['dry'] }),
    ...outputFlag,
  },
  async run(session, { file, 'dry-run': isDry, output }) {
    const yaml = await readTextInput(session.host.streams.stdin, file);
    const target = await (isDry ? session.target() : session.platformToChange());
    const { plans } = await askAsOperator<{ plans: PlanChange[] }>(target, {
      method: 'POST',
      path: PLANS_PATH,
      query: { dryRun: isDry ? 'true' : undefined },
      headers: { 'content-type': 'application/yaml' },
      body: Buffer.from(yaml),
    });
    const line = ({ name, change }: PlanChange) => `plan '${name}' ${change}${isDry ? ' (dry run)' : ''}`;
    await show(session.terminal, output, plans, () => plans.map(line).join('\n'));
  },
});

const columns: Column<PlanSummary>[] = [
  { title: 'NAME', value: ({ name }) => name },
  { title: 'CURRENCY', value: ({ currency }) => currency },
  { title: 'EFFECTIVE', value: ({ effectiveDates }) => effectiveDates.join() },
];

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List plans',
  details: "Without -n an operator sees all. Otherwise it shows the namespace's plan.",
  examples: ['plan list', 'plan list -n acme'],
  flags: { ...everywhereFlag, ...outputFlag },
  async run(session, flags) {
    const reader = await (flags['all-namespaces'] ? listReader(session, flags) : widestReader(session));
    const { plans } = await reader.ask<Plans>({ path: PLANS_PATH });
    await showTable(session.terminal, flags.output, columns, plans);
    if (plans.length > 0) return;
    const none = reader.isEverywhere ? 'There are no plans' : `Namespace "${reader.target.namespace}" has no plan`;
    session.terminal.progress(`${none}. An operator adds one with \`isomer plan apply -f FILE\`.`);
  },
});

const get = command({
  name: 'get',
  summary: 'Print a plan, as `plan apply` takes it',
  examples: ['plan get default'],
  flags: { ...nameFlag('plan'), ...outputFlag },
  async run(session, { name, output }) {
    const reader = await widestReader(session);
    const found = (await reader.ask<Plans>({ path: PLANS_PATH })).plans.find((plan) => plan.name === name);
    if (!found) {
      const subject = reader.isEverywhere ? 'There is' : `Namespace "${reader.target.namespace}" has`;
      throw new PlatformError('NOT_FOUND', `${subject} no plan "${name}".`, { hint: 'See `isomer plan list`.' });
    }
    if (output === 'json') session.terminal.write(await serialize(found, output));
    else session.terminal.result(found.yaml.trimEnd());
  },
});

const remove = command({
  name: 'delete',
  aliases: ['rm'],
  summary: 'Delete a plan that no tenant has',
  examples: ['plan delete trial'],
  flags: { ...nameFlag('plan'), ...ignoreNotFoundFlag },
  async run(session, { name, ignorenotfound }) {
    checkName(name);
    const question = { method: 'DELETE', path: pathBelow(PLANS_PATH, name) };
    const deleting = askAsOperator(await session.platformToChange(), question).then(() => true);
    if (await (ignorenotfound ? deleting.catch(unlessNotFound) : deleting)) {
      session.terminal.result(`plan '${name}' deleted`);
    }
  },
});

export const plan: Group = { commands: [apply, list, get, remove] };
