import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

/** The official SDK's client, connected with an API key. */
export async function connectAgent(url: string, key: string, send?: typeof fetch): Promise<Client> {
  const client = new Client({ name: 'test', version: '1' });
  const options = { requestInit: { headers: { authorization: `Bearer ${key}` } }, ...(send && { fetch: send }) };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
  return client;
}
