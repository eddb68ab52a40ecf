import { afterAll, beforeAll } from '@jest/globals';
import { open } from '../../apps/mq-trigger/src/brokers/kafka/index.ts';
import { brokerConformance } from './brokers/conformance.ts';
import { brokerFaults } from './brokers/faults.ts';
import { accessCases } from './kafka/access-cases.ts';
import { KAFKA_CAN, type KafkaFixture, startKafkaFixture } from './kafka/fixture.ts';
import { groupCases } from './kafka/group-cases.ts';
import { recordCases } from './kafka/record-cases.ts';

let kafka: KafkaFixture;
const fixture = () => kafka;
beforeAll(async () => {
  kafka = await startKafkaFixture();
}, 600_000);
afterAll(() => kafka?.[Symbol.asyncDispose]());

groupCases(fixture);
recordCases(fixture);
accessCases(fixture);
brokerConformance({ open, fixture, can: KAFKA_CAN });
brokerFaults({ open, fixture });
