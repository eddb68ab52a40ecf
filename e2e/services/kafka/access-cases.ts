import { PlatformError } from '@isomer/service';
import { expect, test } from '@jest/globals';
import kafkajs from 'kafkajs';
import { anywhere, messagesOf, numbered } from '../brokers/harness.ts';
import { administer, called, shows, triggerOn } from './support.ts';

const WRONG = 'wr0ngPassw0rd';

export function accessCases(fixture) {
  function ways() {
    const { brokers, username, password, certificates } = fixture().server;
    const { ca, cert, key, otherCa } = certificates;
    const at = (listener, more) => ({ bootstrapServers: brokers[listener], offsetResetPolicy: 'earliest', ...more });
    const module = 'org.apache.kafka.common.security.scram.ScramLoginModule';
    const jaas = `${module} required username="${username}" password="${password}";`;
    return { at, username, password, jaas, ca, cert, key, otherCa, brokers };
  }

  test.concurrent('every way in reads and publishes', async () => {
    const { at, username, password, jaas, ca, cert, key, otherCa, brokers } = ways();
    const all = [
      at('plain', { sasl: 'none', tls: 'disable', bootstrapServers: ` ${brokers.tls} , ${brokers.plain}` }),
      at('tls', { tls: 'enable', ca }),
      at('tls', { tls: 'enable', ca: `${otherCa}${ca}`.replaceAll('\n', '\r\n') }),
      at('tls', { tls: 'enable', unsafeSsl: 'true' }),
      at('mtls', { tls: 'enable', ca, cert, key }),
      at('sasl', { sasl: 'scram_sha256', username, password }),
      at('sasltls', { sasl: 'scram_sha512', username, password, tls: 'enable', ca }),
      at('sasltls', { sasl: 'plaintext', username, password, tls: 'enable', ca }),
      // As Strimzi writes a KafkaUser's Secret. With TLS, its ca.crt is the clients' authority.
      at('sasltls', { password, 'sasl.jaas.config': jaas, 'ca.crt': ca }),
      at('mtls', { 'ca.crt': ca, 'user.crt': cert, 'user.key': key }),
      at('mtls', { 'ca.crt': otherCa, 'user.crt': cert, 'user.key': key, ca }),
    ];
    await using trigger = await triggerOn(fixture());
    const replicas = all.map((way, n) => trigger.replica({ settings: { ...way, consumerGroup: trigger.topic + n } }));
    const publish = ({ broker }) => broker.publish('shop', trigger.respTopic, messagesOf(['b'])[0]);
    expect(await Promise.all(replicas.map(publish))).toEqual(all.map(() => 'published'));
    await trigger.produce(messagesOf(['a']));
    await called(trigger, numbered(all.length).fill('a'));
  });

  test.concurrent('every way to be refused is named, without the password', async () => {
    const { at, username, ca, otherCa, brokers } = ways();
    const byName = brokers.tls.replace('127.0.0.1', 'localhost');
    const refused = [
      [at('tls', { tls: 'enable' }), 'CertificateInvalid', 'Set "ca"'],
      [at('tls', { tls: 'enable', ca: otherCa }), 'CertificateInvalid', brokers.tls],
      [at('tls', { tls: 'enable', ca, bootstrapServers: byName }), 'CertificateInvalid', 'ALTNAME'],
      [at('mtls', { tls: 'enable', ca }), 'AuthenticationFailed', 'client certificate'],
      [at('sasl', { sasl: 'scram_sha256', username, password: WRONG }), 'AuthenticationFailed', 'SCRAM-SHA-256'],
      [at('sasl', { sasl: 'scram_sha512', username: 'nobody', password: WRONG }), 'AuthenticationFailed', '"username"'],
      [at('plain', { sasl: 'plaintext', username, password: WRONG }), 'AuthenticationFailed', 'does not offer'],
      [at('sasl'), 'BrokerUnreachable', '"sasl"'],
      [at('tls'), 'BrokerUnreachable', '"tls"'],
      [at('plain', { tls: 'enable', ca }), 'BrokerUnreachable', '"tls"'],
    ];
    await using trigger = await triggerOn(fixture());
    const replicas = refused.map(([settings]) => trigger.replica({ settings }));
    for (const [index, [, reason, words]] of refused.entries()) await shows(replicas[index], reason, words);
    expect(JSON.stringify(replicas.map(({ subscription }) => subscription.conditions))).not.toContain(WRONG);
  });

  test.concurrent('a topic or a group that the ACLs keep from the user is named', async () => {
    await using trigger = await triggerOn(fixture());
    const { AclResourceTypes, AclOperationTypes, AclPermissionTypes, ResourcePatternTypes } = kafkajs;
    const reserve = (resourceType, resourceName) => ({
      ...{ resourceType, resourceName, resourcePatternType: ResourcePatternTypes.LITERAL, host: '*' },
      ...{ principal: 'User:another', operation: AclOperationTypes.ALL, permissionType: AclPermissionTypes.ALLOW },
    });
    const acl = [reserve(AclResourceTypes.TOPIC, trigger.respTopic), reserve(AclResourceTypes.GROUP, trigger.topic)];
    await administer(fixture(), (admin) => admin.createAcls({ acl }));
    await shows(trigger.replica(), 'NotAuthorized', 'consumer group');
    const replica = trigger.replica({ edit: { topic: trigger.respTopic } });
    await shows(replica, 'NotAuthorized', trigger.respTopic);
    const outcome = await replica.broker.publish('shop', trigger.respTopic, messagesOf(['a'])[0]);
    expect(outcome).toMatchObject({ reason: 'NotAuthorized' });
  });

  test.concurrent('an address that the broker advertises is checked too', async () => {
    await using trigger = await triggerOn(fixture());
    await trigger.produce(messagesOf(['a']));
    const bootstrapServers = trigger.metadata.bootstrapServers.replace('127.0.0.1', 'localhost');
    const refusal = new PlatformError('ADDRESS_FORBIDDEN', 'It is not a public address.');
    const resolve = (host) => (host === 'localhost' ? anywhere(host) : Promise.reject(refusal));
    const replica = trigger.replica({ settings: { ...trigger.metadata, bootstrapServers }, resolve });
    await shows(replica, 'AddressForbidden', '127.0.0.1');
    const outcome = await replica.broker.publish('shop', trigger.respTopic, messagesOf(['a'])[0]);
    expect([outcome.reason, trigger.texts()]).toEqual(['AddressForbidden', []]);
  });
}
