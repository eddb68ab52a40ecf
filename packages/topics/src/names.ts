import type { Scope } from '@isomer/statestore';

export const STREAM_PREFIX = 'topic/';
export const CURSOR_OWNER = 'topics';

export interface TopicId {
  namespace: string;
  topic: string;
}

export const isTopicName = (name: string): boolean => /^[\w.-]{1,249}$/.test(name);

export const streamOf = ({ namespace, topic }: TopicId): string => `${STREAM_PREFIX}${namespace}/${topic}`;

/** The inverse of `streamOf`. */
export function topicOf(stream: string): TopicId {
  const [, namespace = '', topic = ''] = stream.split('/');
  return { namespace, topic };
}

/** Its keys are `<topic>/<subscriber>`. */
export const cursorScope = (namespace: string): Scope => ({ namespace, owner: CURSOR_OWNER, keyspace: 'cursors' });
