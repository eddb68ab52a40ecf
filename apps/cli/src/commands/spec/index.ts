import type { Group } from '../../framework/command.ts';
import { apply } from './apply.ts';
import { destroy } from './destroy.ts';
import { init } from './init.ts';
import { list } from './list.ts';
import { validate } from './validate.ts';

export const spec: Group = { commands: [init, validate, apply, list, destroy] };
