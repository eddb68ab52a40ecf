import { once } from 'node:events';
import { createServer } from 'node:http';
import { LINK_PATH } from '@isomer/protocol/link';
import { listen, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { WebSocket } from 'ws';
import { RouterLinks } from '../src/router-links.ts';

const RELINK_MS = 3000;

let clock;
let links;
let listener;
let handler;

beforeEach(async () => {
  clock = new ManualClock();
  links = new RouterLinks({ masters: undefined, relinkMs: RELINK_MS, clock, log: silentLogger });
  handler = { announcements: () => [], onMessage() {}, onRouterGone: jest.fn() };
  const server = createServer().on('upgrade', (...upgrade) => links.accept(...upgrade, handler));
  listener = await listen(server, { host: '127.0.0.1', port: 0 });
});

afterEach(async () => {
  links.close();
  await listener.close(0);
});

async function linkRouter() {
  const router = new WebSocket(listener.url + LINK_PATH);
  await once(router, 'message');
  return router;
}

function awaitRelease() {
  const released = jest.fn();
  links.awaitRelease('pod', released);
  return released;
}

test('a new executor ends no instance until routers have had time to link', async () => {
  links.expectRelinks();
  const released = awaitRelease();
  await clock.advance(RELINK_MS - 1);
  expect(released).not.toHaveBeenCalled();
  await clock.advance(1);
  expect(released).toHaveBeenCalledTimes(1);
});

test('a router that links meanwhile must let go too', async () => {
  links.expectRelinks();
  const released = awaitRelease();
  const router = await linkRouter();
  await clock.advance(RELINK_MS);
  expect(released).not.toHaveBeenCalled();
  router.send(JSON.stringify({ type: 'released', instanceId: 'pod' }));
  await eventually(() => expect(released).toHaveBeenCalledTimes(1));
});

test('a router whose link breaks has not let go, until it has had time to come back', async () => {
  const router = await linkRouter();
  const released = awaitRelease();
  router.terminate();
  await eventually(() => expect(handler.onRouterGone).toHaveBeenCalled());
  expect(released).not.toHaveBeenCalled();
  await clock.advance(RELINK_MS);
  expect(released).toHaveBeenCalledTimes(1);
});
