import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP proxy that can cut its connections, refuse new ones, or stop passing bytes without a word. */
export async function startFaultProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  const muted = new WeakSet<Socket>();
  let mode: 'pass' | 'refuse' | 'swallow' = 'pass';
  let connections = 0;

  function forward(from: Socket, to: Socket) {
    sockets.add(from);
    if (mode === 'swallow') muted.add(from);
    from.setNoDelay();
    from.on('data', (chunk) => muted.has(from) || to.write(chunk));
    from.on('error', () => {});
    from.on('close', () => {
      sockets.delete(from);
      if (!muted.has(from)) to.end();
    });
  }

  const server = createServer((client) => {
    connections++;
    if (mode === 'refuse') return void client.resetAndDestroy();
    const upstream = connect(targetPort, '127.0.0.1');
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const muteOpenConnections = () => {
    for (const socket of sockets) muted.add(socket);
  };
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    connections: () => connections,
    cut,
    muteOpenConnections,
    goDown() {
      mode = 'refuse';
      cut();
    },
    goSilent() {
      mode = 'swallow';
      muteOpenConnections();
    },
    recover() {
      mode = 'pass';
    },
    async close() {
      cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
