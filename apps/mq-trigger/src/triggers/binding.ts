import type { MessageQueueTrigger, Stored } from '@isomer/api';
import { type Callee, calleeOf, NO_CALLEE } from '@isomer/router-client';
import { isContentType, isTopicName } from '@isomer/topics';
import type { Obstacle } from '../brokers/broker.ts';
import { invalidSpec } from '../brokers/driver.ts';

/** A trigger that can be served, with its defaults filled in. */
export interface Binding extends Callee {
  namespace: string;
  name: string;
  uid: string;
  generation: number;
  /** Rounded down to the second. */
  createdAt: number;
  brokerType: string;
  /** Its function expects the headers that KEDA's connectors send, whoever serves it. */
  isKeda?: boolean | undefined;
  topic: string;
  respTopic: string | undefined;
  errorTopic: string | undefined;
  maxRetries: number;
  contentType: string | undefined;
}

const isQueueName = (name: string) => /^[^\p{Cc}\p{Cs}]+$/u.test(name) && Buffer.byteLength(name) <= 255;

/** What to serve for a trigger, or why nothing is. */
export function bindingOf(trigger: Stored<MessageQueueTrigger>, brokerTypes: readonly string[]): Binding | Obstacle {
  const { namespace, name, uid, generation = 0, creationTimestamp } = trigger.metadata;
  const { messageQueueType: brokerType = '', mqtkind, respTopic, errorTopic, contentType } = trigger.spec;
  const { functionref, maxRetries = 0, metadata } = trigger.spec;
  const isKeda = mqtkind === 'keda';
  // As in Fission's connectors, and it is the one that KEDA measures.
  const topic = (isKeda && metadata?.topic?.trim()) || trigger.spec.topic;
  if (!brokerTypes.includes(brokerType)) {
    return {
      reason: 'NotOwned',
      message: `The shared consumer does not serve messageQueueType "${brokerType}". It has ${brokerTypes.join(', ')}.`,
    };
  }
  const callee = calleeOf(functionref);
  if (!callee) return invalidSpec(NO_CALLEE);
  // Admission checks these too, but not for objects that were stored before it was there.
  const names = [topic, respTopic || topic, errorTopic || topic];
  if (['statestore', 'kafka'].includes(brokerType) && !names.every(isTopicName)) {
    return invalidSpec('The name of a topic must be 1 to 249 letters, digits, ".", "_" and "-".');
  }
  if (!names.every(isQueueName))
    return invalidSpec('The name of a topic must be 1 to 255 bytes, without control characters.');
  if (respTopic === topic || errorTopic === topic) {
    return invalidSpec('The trigger would read its own output for ever. Give respTopic and errorTopic other names.');
  }
  if (contentType && !isContentType(contentType)) {
    return invalidSpec('spec.contentType must be at most 256 printable ASCII characters, such as application/json.');
  }
  return {
    namespace,
    name,
    uid,
    generation,
    createdAt: Date.parse(creationTimestamp),
    brokerType,
    isKeda,
    topic,
    respTopic: respTopic || undefined,
    errorTopic: errorTopic || undefined,
    ...callee,
    maxRetries: Math.max(maxRetries, 0),
    contentType: contentType || undefined,
  };
}
