import { parseSettings, runService } from '@isomer/service';
import { accessSettings, start } from './index.ts';

await runService('access', process.env, (context) =>
  start({ ...context, settings: parseSettings(accessSettings, process.env) }),
);
