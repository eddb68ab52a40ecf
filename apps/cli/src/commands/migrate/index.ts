import type { Group } from '../../framework/command.ts';
import { openwhisk } from './openwhisk.ts';
import { prepare } from './prepare.ts';

export const migrate: Group = { commands: [openwhisk, prepare] };
