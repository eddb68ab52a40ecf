import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

const isOrigin = (text: string) => URL.parse(text)?.origin === text || /^[a-z]+-[a-z-]+:\/\/[\w.-]+$/.test(text);

export const mcpSettings = z.object({
  ROUTER_INTERNAL_URL: z
    .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
    .default('http://router-internal:8889'),
  ...namespaceSettings.shape,
  JWT_SIGNING_KEY: setting.text(''),
  MCP_HOST: setting.text('0.0.0.0'),
  MCP_PORT: setting.port(8890),
  MCP_ALLOW_INSECURE: setting.flag(false),
  MCP_ALLOWED_ORIGINS: setting
    .list([])
    .refine((origins) => origins.every(isOrigin), 'expected origins without a path, such as https://app.example.com'),
  /** A DNS name with the address of every replica. */
  MCP_PEERS_HOST: setting.optionalText(),
  MCP_CALL_SECONDS: setting.integer(60, 1, 86_400),
  MCP_MAX_CALLS: setting.integer(128, 1),
  MCP_MAX_STREAMS: setting.integer(4096, 1),
  MCP_MAX_TOOLS: setting.integer(250, 0),
  MCP_DRAIN_SECONDS: setting.integer(20, 0, 86_400),
});

export type McpSettings = z.output<typeof mcpSettings>;
