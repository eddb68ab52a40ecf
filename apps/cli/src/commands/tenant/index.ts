import type { Group } from '../../framework/command.ts';
import { exportCommand } from './export.ts';
import { list, status } from './inspect.ts';
import { kubeconfig } from './kubeconfig.ts';
import { disable, enable, resume, suspend } from './lifecycle.ts';
import { purge } from './purge.ts';

export const tenant: Group = {
  commands: [enable, list, status, kubeconfig, suspend, resume, disable, exportCommand, purge],
};
