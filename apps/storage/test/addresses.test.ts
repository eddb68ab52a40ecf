// Classification alone: nothing in this file opens a connection or resolves a name.

import { clusterEndpoints, reach, refusalOf } from '@isomer/address-policy';
import { parseSettings } from '@isomer/service';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { mayUsePlainHttp } from '../src/images/registry.ts';
import { storageSettings } from '../src/settings.ts';

const closed = { allow: [], deny: [], allowLoopback: false, clusterDomain: 'k8s.example', platform: [], local: [] };
const open = { ...closed, allow: ['*', '0.0.0.0/0', '::/0'], allowLoopback: true };
const judge = (address, policy, { host = address, port = 80 } = {}) => refusalOf({ host, address, port }, policy);

test.each(
  Object.entries({
    never:
      '169.254.169.254 169.254.0.1 fe80::1 fe80::1%eth0 fd00:ec2::254 100.100.100.200 168.63.129.16 224.0.0.1 ff02::1 255.255.255.255 0.0.0.1 2001::1 0x7f.1',
    loopback: '127.0.0.1 127.255.0.9 0.0.0.0 :: ::1',
    private:
      '10.96.0.1 34.118.224.1 34.118.239.255 172.31.0.1 192.168.0.1 100.64.0.1 198.18.0.1 240.0.0.1 fd12::1 fec0::1 4000::1',
    public: '1.1.1.1 34.118.240.0 172.32.0.1 169.255.0.1 2606:4700::1',
  }),
)('these are %s', (kind, list) => {
  const addresses = list.split(' ');
  expect(addresses.filter((address) => reach(address) === kind)).toEqual(addresses);
});

test('an IPv4 address inside an IPv6 one is judged as itself', async () => {
  const start = fc.constantFrom([127, 0], [169, 254], [10, 0], [192, 168], [8, 8]);
  const byte = fc.nat(255);
  await fc.assert(
    fc.property(start, byte, byte, ([a, b], c, d) => {
      const plain = `${a}.${b}.${c}.${d}`;
      const hex = `${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`;
      const forms = [
        `::ffff:${plain}`,
        `::FFFF:${hex}`,
        `::ffff:0:${hex}`,
        `64:ff9b::${hex}`,
        `::${hex}`,
        `2002:${hex}::1`,
      ];
      for (const form of forms) {
        expect(reach(form)).toBe(reach(plain));
        expect(judge(form, { ...open, platform: [{ address: plain }] })).toBe(a === 169 ? 'never' : 'platform');
      }
    }),
  );
});

test('a private address needs a rule that names it or its host', () => {
  const policy = { ...closed, allow: ['10.1.0.0/16', 'fd00:1::1', 'Files.Example', '*.corp.example'] };
  for (const address of ['10.1.2.3', 'fd00:1::1', '1.1.1.1']) expect(judge(address, policy)).toBeUndefined();
  for (const host of ['files.example.', 'a.b.corp.example'])
    expect(judge('10.2.0.1', policy, { host })).toBeUndefined();
  for (const host of ['10.2.0.1', 'a.files.example', 'notcorp.example', 'corp.example.test']) {
    expect(judge('10.2.0.1', policy, { host })).toBe('private');
  }
});

test("a name in the cluster's DNS is private even at a public address", () => {
  const address = '2606:4700::1';
  for (const host of ['minio.tools.svc', 'minio.tools.SVC.k8s.example.', '2606-4700--1.tools.pod.k8s.example']) {
    expect(judge(address, closed, { host })).toBe('private');
    expect(judge(address, { ...closed, allow: [host] }, { host })).toBeUndefined();
  }
  for (const host of ['files.svc.other.example', 'files.k8s.example']) {
    expect(judge(address, closed, { host })).toBeUndefined();
  }
});

test("the platform's load balancers are closed by name and by address, and its external IPs at their ports", async () => {
  const services = [
    { status: { loadBalancer: { ingress: [{ hostname: 'lb.example' }, { hostname: 'new.example' }] } } },
    { spec: { externalIPs: ['192.0.2.2'], ports: [{ port: 80 }] } },
  ];
  const client = { list: async ({ kind }) => (kind === 'Service' ? services : []), get: async () => undefined };
  async function resolve(host) {
    if (host !== 'lb.example') throw new Error('ENOTFOUND');
    return [{ address: '192.0.2.1', family: 4 }];
  }
  const policy = { ...open, platform: await clusterEndpoints(client, 'platform', undefined, resolve) };
  expect(judge('192.0.2.1', policy)).toBe('platform');
  expect(judge('192.0.2.9', policy, { host: 'LB.example.' })).toBe('platform');
  expect([80, 9000].map((port) => judge('192.0.2.2', policy, { port }))).toEqual(['platform', undefined]);
});

test('no rule opens loopback, link-local addresses, the platform or what is denied', () => {
  expect(judge('127.0.0.1', { ...open, allowLoopback: false })).toBe('loopback');
  expect(judge('169.254.169.254', { ...open, allow: ['169.254.169.254'] })).toBe('never');
  expect(judge('34.118.224.1', { ...open, platform: [{ address: '34.118.224.1' }] })).toBe('platform');
  expect(judge('34.118.224.9', { ...open, deny: ['34.118.224.0/20'] })).toBe('denied');
});

test('a port of the platform is closed at every address of this host, and its other ports are not', () => {
  const policy = { ...open, platform: [{ address: '127.0.0.1', port: 8000 }], local: ['192.168.0.5'] };
  for (const address of ['127.0.0.2', '::1', '0.0.0.0', '192.168.0.5']) {
    expect([8000, 8001].map((port) => judge(address, policy, { port }))).toEqual(['platform', undefined]);
  }
  expect(judge('192.168.0.6', policy, { port: 8000 })).toBeUndefined();
});

test.each(['10.0.0.0/33', 'http://files.example', 'files.example:80', '10.0.0', 'a*b'])('%s is no rule', (rule) => {
  expect(() => parseSettings(storageSettings, { STORAGE_IMPORT_ALLOW: rule })).toThrow(/STORAGE_IMPORT_ALLOW.*CIDR/);
});

test('plain HTTP is for listed registries, localhost and private addresses', () => {
  const registries = [
    'localhost:5000',
    '10.0.0.1:5000',
    'listed.example:5000',
    'listed.example',
    '1.1.1.1',
    'docker.io',
  ];
  expect(registries.filter((name) => mayUsePlainHttp(name, ['Listed.Example:5000']))).toEqual(registries.slice(0, 3));
});

test("what is closed to tenants' pods is closed to their imports, unless it is allowed", () => {
  const { TENANT_EGRESS_DENY } = parseSettings(storageSettings, { TENANT_EGRESS_DENY: '1.1.0.0/16,::/0' });
  const policy = { ...closed, closed: TENANT_EGRESS_DENY, allow: ['1.1.1.2'] };
  const verdicts = ['1.1.1.1', '::ffff:1.1.1.1', '2606:4700::1', '1.1.1.2', '1.2.1.1'].map((address) =>
    judge(address, policy),
  );
  expect(verdicts).toEqual(['closed', 'closed', 'closed', undefined, undefined]);
});
