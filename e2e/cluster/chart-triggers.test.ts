import { expect, test } from '@jest/globals';
import { kedaSettings } from '../../apps/mq-trigger/src/keda/settings.ts';
import { find, nested, podOf, problemsWith, render, variablesOf } from './support/chart.ts';

const MQ = 'mqtrigger-statestore';
const PEM = '-----BEGIN CERTIFICATE-----\nabc\n';

test("Fission's values for Kafka, KEDA, the timer and the watcher reach their services", async () => {
  const objects = await render({
    kafka: {
      enabled: true,
      replicas: 2,
      brokers: 'a:1,b:2',
      version: '0.11',
      authentication: { tls: { enabled: true, caCert: PEM } },
    },
    mqt_keda: {
      scalerHosts: ['*.data.svc'],
      connector_images: { aws_sqs: { image: 'sqs', tag: 'v1' }, redis: { image: 'theirs' } },
    },
    eventing: { brokers: { allow: ['10.0.5.0/24', 'redis'] } },
    timer: { leaderElection: { enabled: true }, resources: { limits: { memory: '2Gi' } } },
    kubewatcher: { replicas: 3 },
  });
  const variables = variablesOf(objects, MQ);
  expect(variables).toMatchObject({
    MESSAGE_QUEUE_URL: 'a:1,b:2',
    TLS_ENABLED: 'true',
    MQ_BROKER_ALLOW: '10.0.5.0/24,redis',
  });
  expect(variablesOf(objects, 'router').MESSAGE_QUEUE_URL).toBe('a:1,b:2');
  expect(kedaSettings.parse(variables)).toMatchObject({
    CONNECTOR_IMAGE: podOf(objects, MQ).spec.containers[0].image,
    'AWS-SQS-QUEUE_IMAGE': 'sqs:v1',
    KEDA_SCALER_HOSTS: ['*.data.svc'],
    CONNECTOR_API_PORT: find(objects, 'Service', 'mqtrigger').spec.ports[0].targetPort,
  });
  expect(find(objects, 'Secret', 'mqtrigger-kafka-secrets').data).toEqual({ caCert: btoa(PEM) });
  expect(podOf(objects, MQ).spec.volumes).toContainEqual({
    name: 'kafka',
    secret: { secretName: 'mqtrigger-kafka-secrets' },
  });
  expect([MQ, 'event-trigger'].map((name) => find(objects, 'Deployment', name).spec.replicas)).toEqual([2, 3]);
  expect(podOf(objects, 'event-trigger').spec.containers[0].resources.limits).toEqual({ memory: '2Gi' });
});

test.each([
  [{ 'mqt_keda.enabled': false, 'timer.enabled': false }],
  // What `--reuse-values` leaves, coming from a chart without them.
  [{ mqt_keda: null, timer: null, kafka: null, 'eventing.brokers': null }],
])('with %j there are no connectors, no rights for them, and no event-trigger', async (values) => {
  const objects = await render(nested(values));
  expect(variablesOf(objects, MQ)).not.toHaveProperty('CONNECTOR_IMAGE');
  const roles = objects.filter(({ rules, metadata }) => rules && metadata.name.includes(MQ));
  expect(roles.flatMap(({ rules }) => rules.flatMap(({ resources }) => resources))).not.toContain('deployments');
  expect(find(objects, 'Deployment', 'event-trigger')).toBeUndefined();
});

test('a Kafka that could not work is refused, with every reason', async () => {
  const tls = { enabled: true, userCert: 'missing.pem' };
  const problems = await problemsWith({
    'kafka.enabled': true,
    'eventing.enabled': false,
    'kafka.authentication': { tls, existingSecret: 's' },
  });
  for (const words of ['eventing.enabled', '--set-file', 'go together', 'keep one source'])
    expect(problems).toContain(words);
});

test("what is closed to tenants' pods is closed to the services that connect for them", async () => {
  const objects = await render({ tenancy: { egress: { deny: ['203.0.113.0/24', '::/0'] } } });
  for (const service of [MQ, 'storagesvc']) {
    expect(variablesOf(objects, service)).toMatchObject({
      TENANT_EGRESS_DENY: '203.0.113.0/24,::/0',
      UV_THREADPOOL_SIZE: '16',
    });
  }
});

test("a connector may have only the account and the projected volumes of the operator's runtimePodSpec", async () => {
  const volumes = [
    { name: 'cloud', projected: { sources: [] } },
    { name: 'tmp', emptyDir: {} },
  ];
  const rules = async (enabled) => {
    const objects = await render(
      {
        runtimePodSpec: { enabled, podSpec: { serviceAccountName: 'functions', volumes } },
      },
      '--set=admissionPolicies.enabled=true',
    );
    const { validations } = find(objects, 'ValidatingAdmissionPolicy', 'isomer-connectors').spec;
    return validations.map(({ expression }) => expression).join('\n');
  };
  expect(await rules(false)).toMatch(/in \["", "default"\]\n.*!has\(volume.projected\)\)$/);
  expect(await rules(true)).toMatch(/in \["", "functions"\]\n.*volume.name in \["cloud"\]\)$/);
});
