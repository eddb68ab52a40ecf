import { connect } from '@isomer/controller';
import { parseSettings, runService } from '@isomer/service';
import { releaseSettings, start } from './index.ts';

await runService('release-controller', process.env, async (context) => {
  const settings = parseSettings(releaseSettings, process.env);
  return start({ ...context, settings, client: await connect({}) });
});
