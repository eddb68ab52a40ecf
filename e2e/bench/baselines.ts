import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import type { Contender } from './measure.ts';

export const REPLY = 'Hello, world!\n';
export const HELLO = `module.exports = async () => ({ status: 200, body: ${JSON.stringify(REPLY)} });`;

function asContender(child: ChildProcess, url: string): Contender & AsyncDisposable {
  const ended = once(child, 'exit');
  return {
    url,
    pid: child.pid ?? 0,
    async [Symbol.asyncDispose]() {
      child.kill();
      await ended;
    },
  };
}

export async function writeBareServer(directory: string): Promise<string> {
  const file = join(directory, 'bare-server.cjs');
  await writeFile(
    file,
    `const server = require('node:http').createServer((request, response) => response.end(${JSON.stringify(REPLY)}));
     server.listen(0, '127.0.0.1', () => process.stdout.write(String(server.address().port)));`,
  );
  return file;
}

/** The least that a Node server can be, with no variables that would slow its start. */
export async function startBareServer(file: string): Promise<Contender & AsyncDisposable> {
  const child = spawn(process.execPath, [file], { env: {}, stdio: ['ignore', 'pipe', 'inherit'] });
  return asContender(child, `http://127.0.0.1:${await once(child.stdout, 'data')}/`);
}

/** One nginx process as a plain proxy: connections kept alive on both sides, and no access log. */
export async function startNginx(directory: string, backend: string): Promise<Contender & AsyncDisposable> {
  const placeholder = await listen(createServer(), { host: '127.0.0.1', port: 0 });
  await placeholder.close();
  const config = join(directory, 'nginx.conf');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  await writeFile(
    config,
    `daemon off; master_process off; pid nginx.pid; error_log stderr;
     events { worker_connections 1024; }
     http {
       access_log off; keepalive_requests 100000000; ${temporary.join(' ')}
       upstream backend { server ${backend}; keepalive 100; keepalive_requests 100000000; }
       server {
         listen 127.0.0.1:${placeholder.port};
         location / { proxy_pass http://backend; proxy_http_version 1.1; proxy_set_header Connection ""; }
       }
     }`,
  );
  const child = spawn('nginx', ['-e', 'stderr', '-p', directory, '-c', config], { stdio: 'inherit' });
  const nginx = asContender(child, `${placeholder.url}/`);
  await eventually(async () => (await fetch(nginx.url)).text());
  return nginx;
}
