import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { peersNamed } from './http/peers.ts';
import { mcpSettings, start } from './index.ts';

await runService('mcp', process.env, async (context) => {
  const settings = parseSettings(mcpSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const findPeers = settings.MCP_PEERS_HOST ? peersNamed(settings.MCP_PEERS_HOST, settings.MCP_PORT) : undefined;
  return start({ ...context, settings, masters, findPeers, client: await connect({}) });
});
