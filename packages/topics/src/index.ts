export { type Cursor, type CursorId, Cursors, type StoredCursor } from './cursors.ts';
export { isTopicName, streamOf, type TopicId } from './names.ts';
export { allTopics, positionAt, type Retention, retain, type Trimmed } from './retention.ts';
export {
  isContentType,
  MAX_EVENT_BYTES,
  MAX_PEEK_BYTES,
  type NewTopicEvent,
  TOPIC_LIMITS,
  type TopicLimits,
  Topics,
  traceOfEvent,
} from './topics.ts';
