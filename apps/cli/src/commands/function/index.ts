import type { Group } from '../../framework/command.ts';
import { deleteCommand, getCommand, listCommand, waitCommand } from '../../resources/commands.ts';
import { functionKind } from '../../resources/kinds.ts';
import { routesTo } from '../../resources/routes.ts';
import { nameList } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';
import { each } from '../absent.ts';
import { testCommand } from './call.ts';
import { runContainer, updateContainer } from './container.ts';
import { dlq } from './dlq.ts';
import { describe, getCode, pods } from './inspect.ts';
import { logs } from './logs.ts';
import { resultCommand } from './result.ts';
import { rollbackCommand } from './rollback.ts';
import { state } from './state.ts';
import { toolsCommand } from './tools.ts';
import { gcVersionsCommand, publishCommand, versionsCommand } from './versions.ts';
import { createCommand, updateCommand } from './write.ts';

async function mentionLeftovers(target: Target, name: string): Promise<void> {
  const routes = await routesTo(target, name);
  if (routes.length === 0) return;
  const hint = `Remove them with \`isomer route delete --function ${name}\`, and unused code with \`isomer pkg delete --orphan\`.`;
  target.terminal.progress(`Its routes remain: ${nameList(routes)}. ${hint}`);
}

export const functionCommands: Group = {
  commands: [
    createCommand,
    updateCommand,
    runContainer,
    updateContainer,
    publishCommand,
    versionsCommand,
    rollbackCommand,
    gcVersionsCommand,
    testCommand,
    resultCommand,
    dlq,
    state,
    logs,
    listCommand(functionKind),
    toolsCommand,
    describe,
    getCode,
    getCommand(functionKind, 'getmeta'),
    pods,
    waitCommand(functionKind),
    deleteCommand(functionKind, { after: mentionLeftovers }),
  ],
  absent: each(
    'run-local runl',
    'Isomer needs no Docker to run a function here: start `isomer up`, then use `isomer deploy FILE --watch` and `isomer fn test NAME`.',
  ),
};
