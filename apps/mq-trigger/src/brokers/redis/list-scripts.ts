// A message leaves the list and enters `held` in one step. Times are the server's, so replicas need not agree on them.
import { script } from './script.ts';

/** Each of ours vanishes when it is empty. They begin with the list's name, so that an ACL pattern covers them too. */
export const keysOf = (list: string) => [list, ...['held', 'leases', 'returned'].map((key) => `${list}:isomer:${key}`)];

/**
 * held: a claim's token → its message, and token + ":id" → the message's id.
 * leases: token → when it runs out.
 * returned: digest + id of each message that was put back at the head of the list, in the same order.
 */
const PRELUDE = `
local list, held, leases, returned = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
-- A script that has begun with a removal may go on writing in a full Redis, which only reading can empty.
redis.call('ZREM', leases, '')

local function drop(token)
  redis.call('HDEL', held, token, token .. ':id')
  redis.call('ZREM', leases, token)
end

-- To the head of the list, where KEDA counts them, with the oldest first.
local function giveBack(tokens)
  local ids = {}
  for _, token in ipairs(tokens) do ids[token] = redis.call('HGET', held, token .. ':id') or '0' end
  table.sort(tokens, function(a, b) return tonumber(ids[a]) > tonumber(ids[b]) end)
  for _, token in ipairs(tokens) do
    local message = redis.call('HGET', held, token)
    if message then
      redis.call('LPUSH', list, message)
      redis.call('LPUSH', returned, redis.sha1hex(message) .. ids[token])
    end
    drop(token)
  end
end
`;

export const OUTCOMES = { empty: 0, busy: 1, tooLarge: 2 } as const;

/** token, lease in ms, 1 for order, largest size → [id, message] or an outcome. A repeat gives the same message. */
export const claimHead = script<[Buffer, Buffer] | number>(`${PRELUDE}
local token, deadline = ARGV[1], now + ARGV[2]
local again = redis.call('HMGET', held, token .. ':id', token)
if again[2] then
  redis.call('ZADD', leases, deadline, token)
  return again
end
drop(token)
giveBack(redis.call('ZRANGEBYSCORE', leases, '-inf', now))
local message = redis.call('LINDEX', list, 0)
if not message then
  redis.call('DEL', returned)
  return ${OUTCOMES.empty}
end
if ARGV[3] == '1' and redis.call('ZCARD', leases) > 0 then return ${OUTCOMES.busy} end
if #message > tonumber(ARGV[4]) then return ${OUTCOMES.tooLarge} end

local id = time[1] .. string.format('%06d', time[2])
local mark = redis.call('LPOP', returned)
if mark and string.sub(mark, 1, 40) == redis.sha1hex(message) then id = string.sub(mark, 41)
elseif mark then redis.call('DEL', returned) end
-- A script that fails is not undone, so the message leaves the list last.
redis.call('ZADD', leases, deadline, token)
redis.call('HSET', held, token, message, token .. ':id', id)
redis.call('LPOP', list)
return {id, message}
`);

/** lease in ms, tokens… */
export const renew = script<null>(`${PRELUDE}
for index = 2, #ARGV do redis.call('ZADD', leases, 'XX', now + ARGV[1], ARGV[index]) end
`);

/** token */
export const settle = script<null>(`${PRELUDE} drop(ARGV[1])`);

/** The start of the tokens whose messages go back to the list. */
export const release = script<null>(`${PRELUDE}
local tokens = {}
for _, token in ipairs(redis.call('ZRANGE', leases, 0, -1)) do
  if string.sub(token, 1, #ARGV[1]) == ARGV[1] then table.insert(tokens, token) end
end
giveBack(tokens)
`);

export const countUnsettled = script<number>(`return redis.call('LLEN', KEYS[1]) + redis.call('ZCARD', KEYS[3])`);
