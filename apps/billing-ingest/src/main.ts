import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { billingSettings, start } from './index.ts';

await runService('billing-ingest', process.env, async (context) => {
  const { BILLING_DSN, STATESTORE_DSN } = process.env;
  const settings = parseSettings(billingSettings, { ...process.env, BILLING_DSN: BILLING_DSN || STATESTORE_DSN });
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  return start({ ...context, settings, masters, client: await connect({}) });
});
