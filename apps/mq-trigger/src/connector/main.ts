import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { keepSecret, parseSettings, runService, setting } from '@isomer/service';
import { secretsIn } from '@isomer/service/redact';
import { z } from 'zod';
import { startConnector } from './index.ts';
import { CONFIG_FILE, CONFIG_FOLDER, type ConnectorConfig } from './wire.ts';

const connectorSettings = z.object({
  CONNECTOR_CONFIG: setting.text(`${CONFIG_FOLDER}/${CONFIG_FILE}`),
  CONNECTOR_REVISION: setting.text(''),
});

await runService('connector', process.env, async (context) => {
  const settings = parseSettings(connectorSettings, process.env);
  const config: ConnectorConfig = JSON.parse(await readFile(settings.CONNECTOR_CONFIG, 'utf8'));
  keepSecret(context.log, config.key, ...config.sources.flatMap(secretsIn));
  const memoryBytes = process.constrainedMemory();
  return startConnector({ ...context, config, memoryBytes, pod: hostname(), revision: settings.CONNECTOR_REVISION });
});
