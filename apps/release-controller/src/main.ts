import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { releaseSettings, start } from './index.ts';

await runService('release-controller', process.env, async (context) => {
  const settings = parseSettings(releaseSettings, process.env);
  const auth = parseSettings(internalAuthSettings, process.env);
  // It serves no API, so without a key nothing is left open. A canary then says that the routers refuse it.
  const masters = auth.FISSION_INTERNAL_AUTH_SECRET ? mastersFrom(auth) : undefined;
  return start({ ...context, settings, masters, client: await connect({}) });
});
