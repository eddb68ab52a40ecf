import { CallBlock } from '@isomer/protocol/call-block';
import { mintCallId } from '@isomer/protocol/call-id';

export const callAt = (at, fields = {}) => ({
  id: mintCallId(at),
  waitMs: 1,
  runMs: 30,
  memoryMb: 128,
  status: 200,
  isCold: false,
  isBilled: true,
  isRunning: false,
  bytesIn: 10,
  bytesOut: 20,
  ...fields,
});

export function groupOf(records, source = {}) {
  const block = new CallBlock();
  for (const record of records) block.add(record);
  return {
    source: { namespace: 'shop', function: 'pay', version: 'v1', trigger: 'http', triggerName: 'pay', ...source },
    block,
  };
}

export const logsOf = (callId, count, namespace = 'shop') => {
  const lines = Array.from({ length: count }, () => ({ time: '', stream: 'stdout', text: 'a\0b' }));
  return { namespace, callId, instance: 'pod', lines, omitted: 0 };
};
