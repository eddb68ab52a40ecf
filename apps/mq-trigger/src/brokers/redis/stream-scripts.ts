// KEYS[1] is the stream, and the arguments begin with the group and this replica's name in it.
import { script } from './script.ts';

export const CONSUMER_PREFIX = 'isomer-replica-';

const PRELUDE = 'local stream, group, me = KEYS[1], ARGV[1], ARGV[2]';

/** The fields of an entry: names and values in turn. */
export type Entry = [id: Buffer, fields: Buffer[]];

/**
 * timeout in ms, 1 for order → an entry; the stream's last id if there is none; 0 while order forbids one; or the number
 * of abandoned entries that were found to be trimmed from the stream.
 */
export const claimNext = script<Entry | Buffer | number>(`${PRELUDE}
local trimmed = 0
for _, stale in ipairs(redis.call('XPENDING', stream, group, 'IDLE', ARGV[3], '-', '+', 100)) do
  local id = stale[1]
  if not redis.call('XRANGE', stream, id, id)[1] then trimmed = trimmed + redis.call('XACK', stream, group, id)
  elseif trimmed > 0 then break
  else return redis.call('XCLAIM', stream, group, me, 0, id)[1] end
end
if trimmed > 0 then return trimmed end
if ARGV[4] == '1' and redis.call('XPENDING', stream, group)[1] > 0 then return 0 end
local read = redis.call('XREADGROUP', 'GROUP', group, me, 'COUNT', 1, 'STREAMS', stream, '>')
if read then return read[1][2][1] end
local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
return last and last[1] or '0'
`);

/** Sets how long those of the ids have been idle that are still ours. */
const touch = (idle: string) =>
  script<null>(`${PRELUDE}
for index = 3, #ARGV do
  local id = ARGV[index]
  if redis.call('XPENDING', stream, group, id, id, 1, me)[1] then
    redis.call('XCLAIM', stream, group, me, 0, id, ${idle}, 'JUSTID')
  end
end
`);

/** ids… */
export const renew = touch(`'IDLE', 0`);
/** ids… They look as if last seen in 1970, so the next to ask gets them. */
export const release = touch(`'TIME', 1`);

/** Removes the names of our replicas that hold nothing. One that is alive comes back by itself. */
export const sweep = script<null>(`${PRELUDE}
for _, words in ipairs(redis.call('XINFO', 'CONSUMERS', stream, group)) do
  local consumer = {}
  for index = 1, #words, 2 do consumer[words[index]] = words[index + 1] end
  if consumer.pending == 0 and string.find(consumer.name, '${CONSUMER_PREFIX}', 1, true) == 1 then
    redis.call('XGROUP', 'DELCONSUMER', stream, group, consumer.name)
  end
end
`);

/** Nothing where Redis does not know: before version 7, and after an unread entry was deleted. */
export const countUnsettled = script<number | null>(`${PRELUDE}
for _, words in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
  local found = {}
  for index = 1, #words, 2 do found[words[index]] = words[index + 1] end
  if found.name == group and found.lag then return found.lag + found.pending end
end
`);
