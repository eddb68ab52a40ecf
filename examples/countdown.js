// Server-sent events. Each value that the generator yields is sent at once, and it stops when the caller leaves.
const { setTimeout: sleep } = require('node:timers/promises');

async function* countdown(from) {
  for (let count = from; count > 0; count--) {
    yield `data: ${count}\n\n`;
    await sleep(250);
  }
  yield 'event: done\ndata: Lift-off\n\n';
}

module.exports = async ({ request }) => ({
  status: 200,
  headers: { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-cache' },
  body: countdown(Math.min(Number(request.query.from) || 10, 100)),
});
