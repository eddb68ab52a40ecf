// Real servers on loopback, each for the length of one test file.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll } from '@jest/globals';
import { freePorts, HOST } from './daemon.ts';

const running = [];
const directory = mkdtempSync(join(tmpdir(), 'isomer-servers-'));
afterAll(async () => {
  await Promise.all(running.map((stop) => stop()));
  rmSync(directory, { recursive: true });
});

/** Resolves once `check` passes. */
export async function startServer(program, args, env, check) {
  const child = spawn(program, args, {
    cwd: directory,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  await once(child, 'spawn').catch((cause) => {
    throw new Error(`Cannot run ${program}. ./dev test:services installs it.`, { cause });
  });
  const exited = once(child, 'exit');
  running.push(() => child.kill('SIGKILL') && exited);
  let log = '';
  child.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const isUp = await eventually(async () => {
    if (child.exitCode === null) await check();
    return child.exitCode === null;
  }, 100_000).catch(() => false);
  if (!isUp) throw new Error(`${program} did not start:\n${log}`);
}

/** `check` is given the endpoint, and passes once the server can be used. */
export async function startSeaweed({ accessKeyId, secretAccessKey }, check) {
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const endpoint = `http://${HOST}:${ports[0]}`;
  const flags = {
    ...Object.fromEntries(names.map((name, index) => [name, ports[index]])),
    dir: directory,
    ip: HOST,
    'ip.bind': HOST,
    s3: true,
    's3.port.iceberg': 0,
    's3.localSocket': join(directory, 's3.sock'),
    'filer.localSocket': join(directory, 'filer.sock'),
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 64,
    'volume.max': 100,
    'volume.minFreeSpace': '100MiB',
  };
  const args = ['-logtostderr', 'server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const env = { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey };
  await startServer('weed', args, env, () => check(endpoint));
  return endpoint;
}

/** The registries of one test file serve the same images. Resolves to its host and port. */
export async function startRegistry({ auth, tls } = {}) {
  const [port] = await freePorts(1);
  const config = join(directory, `${port}.json`);
  const storage = { filesystem: { rootdirectory: directory } };
  writeFileSync(config, JSON.stringify({ version: '0.1', storage, auth, http: { addr: `${HOST}:${port}`, tls } }));
  await startServer('docker-registry', ['serve', config], {}, async () => {
    const socket = connect(port, HOST);
    await once(socket, 'connect');
    socket.destroy();
  });
  return `${HOST}:${port}`;
}

/** Scrapes each target, `{ url, labels }`, every second. Resolves to the base of its API. */
export async function startPrometheus(targets, ruleFile) {
  const [port] = await freePorts(1);
  const config = join(directory, `${port}.json`);
  const static_configs = targets.map(({ url, labels }) => ({ targets: [new URL(url).host], labels }));
  const scrape = { job_name: 'isomer', scrape_interval: '1s', static_configs };
  writeFileSync(
    config,
    JSON.stringify({ global: { evaluation_interval: '2s' }, rule_files: [ruleFile], scrape_configs: [scrape] }),
  );
  const args = [`--config.file=${config}`, `--storage.tsdb.path=${port}`, `--web.listen-address=${HOST}:${port}`];
  await startServer('prometheus', args, {}, async () => {
    const response = await fetch(`http://${HOST}:${port}/-/ready`);
    if (!response.ok) throw new Error(await response.text());
  });
  return `http://${HOST}:${port}/api/v1`;
}
