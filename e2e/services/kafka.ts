// A real Kafka 4: one node as broker and controller. The benchmark uses it too, so nothing here needs jest.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { listen } from '@isomer/service';
import kafkajs, { type Kafka } from 'kafkajs';
import { type Certificates, makeCertificates } from './kafka/certificates.ts';

/** `mtls` demands a client certificate. Both `sasl` listeners take PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512. */
const PROTOCOLS = { plain: 'PLAINTEXT', tls: 'SSL', mtls: 'SSL', sasl: 'SASL_PLAINTEXT', sasltls: 'SASL_SSL' };
type ListenerName = keyof typeof PROTOCOLS;

export interface KafkaOptions {
  /** The IPv4 address of this machine that the listeners bind and advertise. Loopback by default. */
  host?: string;
  /** Those of server.properties. */
  settings?: Record<string, string | number | boolean>;
}

export interface KafkaServer extends AsyncDisposable {
  /** `host:port` of each listener. */
  readonly brokers: Readonly<Record<ListenerName, string>>;
  readonly username: string;
  readonly password: string;
  readonly certificates: Certificates;
  /** On the `plain` listener, where it may do anything. Disconnect what you make with it. */
  readonly client: Kafka;
  /** Resolves once each partition has a leader that answers. Topics are never created by using them. */
  createTopics(partitionsByName: Record<string, number>): Promise<void>;
  /** Runs a class or a source file with Kafka's jars. */
  java(...args: string[]): Promise<string>;
  /** SIGKILL. */
  kill(): Promise<void>;
  /** On the same ports and files. Resolves once groups can be joined. */
  start(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
const START_MS = 180_000;
const FETCH = fileURLToPath(new URL('kafka/fetch.sh', import.meta.url));
/** As fetch.sh formats them into the cluster's first records. */
const USER = { username: 'isomer', password: 'test-only-Pa55' };
const JVM_FLAGS = [
  ...['-Xms128m', '-Xmx384m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'],
  ...['-XX:+UnlockDiagnosticVMOptions', '-XX:-BytecodeVerificationRemote', '-Djava.net.preferIPv4Stack=true'],
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
];

const run = promisify(execFile);

function propertiesOf(directory: string, brokers: Record<string, string>, controller: string) {
  const listeners = Object.entries(brokers).map(([name, address]) => `${name.toUpperCase()}://${address}`);
  const protocols = Object.entries(PROTOCOLS).map(([name, protocol]) => `${name.toUpperCase()}:${protocol}`);
  const modules = 'org.apache.kafka.common.security';
  const logins = ['sasl', 'sasltls'].flatMap((name) =>
    Object.entries({
      plain: `plain.PlainLoginModule required user_${USER.username}="${USER.password}"`,
      'scram-sha-256': 'scram.ScramLoginModule required',
      'scram-sha-512': 'scram.ScramLoginModule required',
    }).map(([mechanism, login]) => [`listener.name.${name}.${mechanism}.sasl.jaas.config`, `${modules}.${login};`]),
  );
  return {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'log.dirs': join(directory, 'data'),
    'controller.quorum.voters': `1@${controller}`,
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAIN',
    listeners: `${listeners},CONTROLLER://${controller}`,
    'advertised.listeners': listeners,
    'listener.security.protocol.map': `${protocols},CONTROLLER:PLAINTEXT`,
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': join(directory, 'server.pem'),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': join(directory, 'ca.crt'),
    'listener.name.mtls.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
    ...Object.fromEntries(logins),
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'allow.everyone.if.no.acl.found': true,
    'super.users': 'User:ANONYMOUS',
    'auto.create.topics.enable': false,
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    // After a crash, the node cannot register again until its former session has run out.
    'broker.session.timeout.ms': 6000,
    'broker.heartbeat.interval.ms': 1500,
    'num.network.threads': 1,
    'num.io.threads': 2,
    'log.cleaner.dedupe.buffer.size': 2 ** 21,
    'log.index.size.max.bytes': 2 ** 18,
  };
}

async function until(check: () => Promise<unknown>, isHopeless: () => boolean = () => false): Promise<void> {
  for (const deadline = Date.now() + START_MS; ; await sleep(100)) {
    try {
      return void (await check());
    } catch (error) {
      if (isHopeless() || Date.now() > deadline) throw error;
    }
  }
}

export async function startKafka({ host = LOOPBACK, settings }: KafkaOptions = {}): Promise<KafkaServer> {
  const [java = '', home = ''] = (await run(FETCH)).stdout.trim().split('\n');
  const directory = await mkdtemp(join(tmpdir(), 'isomer-kafka-'));
  const jvm = [...JVM_FLAGS, `-Djava.io.tmpdir=${directory}`, '-cp', join(home, 'libs', '*')];
  // Java takes seconds to bind them, so they are held for as long as possible.
  const names = Object.keys(PROTOCOLS);
  const held = await Promise.all(
    [LOOPBACK, ...names.map(() => host)].map((host) => listen(createServer(), { host, port: 0 })),
  );
  const addresses = names.map((name, index) => [name, `${host}:${held[index + 1]?.port}`]);
  const brokers: KafkaServer['brokers'] = Object.fromEntries(addresses);
  const config = { brokers: [brokers.plain], logLevel: kafkajs.logLevel.NOTHING, connectionTimeout: 10_000 };
  let child: ChildProcess | undefined;

  async function administer(use: (admin: kafkajs.Admin) => Promise<unknown>): Promise<void> {
    const admin = new kafkajs.Kafka({ ...config, retry: { retries: 0 } }).admin({ retry: { retries: 0 } });
    try {
      await admin.connect();
      // Not every request loads the list of brokers that it needs.
      await admin.listTopics();
      await use(admin);
    } finally {
      await admin.disconnect();
    }
  }

  async function start(): Promise<void> {
    if (child) return;
    const args = [...jvm, 'kafka.Kafka', 'server.properties'];
    const started = spawn(java, args, { cwd: directory, stdio: ['ignore', 'ignore', 'pipe'] });
    await once(started, 'spawn');
    const abandon = () => started.kill('SIGKILL');
    child = started;
    process.once('exit', abandon);
    started.once('close', () => {
      process.off('exit', abandon);
      child = undefined;
    });
    let log = '';
    started.stderr.on('data', (chunk) => {
      log = (log + chunk).slice(-6000);
    });
    await until(
      () => administer((admin) => admin.describeGroups(['ready'])),
      () => !child,
    ).catch((cause) => {
      throw new Error(`Kafka did not start:\n${log}`, { cause });
    });
  }

  async function kill(): Promise<void> {
    if (child?.kill('SIGKILL')) await once(child, 'close');
  }

  async function dispose(): Promise<void> {
    await kill();
    await rm(directory, { recursive: true, force: true });
  }

  async function prepare(): Promise<Certificates> {
    const properties = { ...propertiesOf(directory, brokers, `${LOOPBACK}:${held[0]?.port}`), ...settings };
    const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
    await writeFile(join(directory, 'server.properties'), lines.join(''));
    await cp(join(home, 'formatted'), join(directory, 'data'), { recursive: true });
    return makeCertificates(directory, host);
  }

  try {
    const certificates = await prepare().finally(() => Promise.all(held.map(({ close }) => close())));
    await start();
    return {
      ...USER,
      brokers,
      certificates,
      client: new kafkajs.Kafka({ ...config, retry: { initialRetryTime: 50, maxRetryTime: 1000, retries: 30 } }),
      createTopics: (partitionsByName) =>
        administer(async (admin) => {
          const topics = Object.entries(partitionsByName).map(([topic, numPartitions]) => ({ topic, numPartitions }));
          await admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 });
          for (const { topic } of topics)
            await until(
              () => admin.fetchTopicOffsets(topic),
              () => !child,
            );
        }),
      java: async (...args) => (await run(java, [...jvm, ...args], { cwd: directory })).stdout,
      kill,
      start,
      [Symbol.asyncDispose]: dispose,
    };
  } catch (error) {
    await dispose();
    throw error;
  }
}
