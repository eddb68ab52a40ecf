import { expect, test } from '@jest/globals';
import { find, nested, problemsWith, render, variablesOf } from './support/chart.ts';

test("Fission's values for MCP reach the service, which gets the login's key and no more ports than it needs", async () => {
  const from = [{ namespaceSelector: { matchLabels: { role: 'gateway' } } }];
  const mcp = {
    enabled: true,
    replicas: 2,
    allowInsecure: true,
    allowedOrigins: ['https://a.test', 'https://b.test'],
    from,
  };
  const objects = await render({ mcp, authentication: { enabled: true } });
  const variables = variablesOf(objects, 'mcp');
  expect(variables).toMatchObject({ MCP_PORT: '8890', MCP_ALLOWED_ORIGINS: 'https://a.test,https://b.test' });
  expect(variables).toHaveProperty('JWT_SIGNING_KEY');
  expect(variables).not.toHaveProperty('MCP_ALLOW_INSECURE');
  expect(find(objects, 'Service', 'mcp').spec.ports).toMatchObject([{ port: 8890 }]);
  expect(find(objects, 'Service', variables.MCP_PEERS_HOST.split('.')[0]).spec.clusterIP).toBe('None');
  expect(find(objects, 'ConfigMap', 'isomer-endpoints').data.mcpUrl).toBe('http://mcp.fission:8890/mcp');
  expect(find(objects, 'NetworkPolicy', 'isomer-mcp').spec.ingress.at(-1)).toEqual({
    ports: [{ port: 8890 }],
    from: [...from, { podSelector: { matchLabels: { svc: 'mcp' } } }],
  });
});

test.each([[{}], [{ mcp: null }]])('with %j there is no MCP service', async (values) => {
  expect((await render(values)).filter(({ metadata }) => metadata.name.includes('mcp'))).toEqual([]);
});

test.each([
  [{ 'mcp.allowInsecure': true, 'tenancy.mode': 'dynamic' }, "every tenant's tools"],
  [{ 'mcp.port': 8080 }, 'mcp.port must differ'],
  [{ 'mcp.image': null }, '--reset-then-reuse-values'],
  [{ 'mcp.allowedOrigins': ['https://a.test/page'] }, 'allowedOrigins'],
])('%j is refused', async (values, why) => {
  expect(await problemsWith(nested({ 'mcp.enabled': true, ...values }))).toContain(why);
});
