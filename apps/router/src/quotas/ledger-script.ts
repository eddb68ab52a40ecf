import { LEASE_MS, WINDOW_MS } from './ledger.ts';

/** Carries the keys of accounts that every router with a stake in them should look at. */
export const NOTICE_CHANNEL = 'isomer:quotas';
/** A router that is short asks many times in this span. After it, nothing is set aside for it. */
const CLAIM_MS = 1000;

/**
 * Answers an `Ask` with a `Grant`, both in JSON. The ask also has `router` and, in simulations, `now`. Spent tokens and
 * all that routers hold never add up to more than a limit. A router that has less than both its need and an equal share
 * is starved: the others yield to it, the longest starved first, so that even one slot goes round.
 */
export const LEDGER_SCRIPT = `
local ask = cjson.decode(ARGV[1])
local time = redis.call('TIME')
local wallTime = ask.now or time[1] * 1000 + math.floor(time[2] / 1000)
local account = cjson.decode(redis.call('GET', KEYS[1]) or '{"spent":{},"routers":{},"turns":0}')
local nothing = { held = 0, need = 0 }
local before = account.routers[ask.router] or { serial = 0, tokens = nothing, slots = nothing }
if ask.serial <= before.serial then return before.answer end

-- If Redis's clock is set back, the account's goes on from where it was, or nothing would end until it caught up.
account.offset = math.max(account.offset or 0, (account.at or 0) - wallTime)
local now = wallTime + account.offset
account.at = now

local function spend(count, at)
  local second = tostring(math.floor(at / 1000))
  if count > 0 then account.spent[second] = (account.spent[second] or 0) + count end
end
local function endOf(second) return (second + 1) * 1000 + ${WINDOW_MS} end

spend(ask.spent, now)
account.routers[ask.router] = nil
local others = {}
for name, other in pairs(account.routers) do
  if now - other.at >= ${LEASE_MS} then
    -- It may have used its tokens before it died. Its serial is kept for a while longer.
    spend(other.tokens.held, other.at + ${LEASE_MS})
    other.tokens, other.slots = nothing, nothing
    if now - other.at >= ${WINDOW_MS} then account.routers[name] = nil end
  else
    others[#others + 1] = other
  end
end

local spent, seconds = 0, {}
for second, count in pairs(account.spent) do
  if endOf(second) <= now then
    account.spent[second] = nil
  else
    spent = spent + count
    seconds[#seconds + 1] = tonumber(second)
  end
end

local grant = { isContended = false, spentForMs = 0 }
if ask.tokens.limit > 0 and spent >= ask.tokens.limit then
  table.sort(seconds)
  local left = spent
  for _, second in ipairs(seconds) do
    if left < ask.tokens.limit then break end
    left = left - account.spent[tostring(second)]
    grant.spentForMs = endOf(second) - now
  end
  -- Nobody has anything to hand back, and no call can start.
  ask.tokens.need, ask.slots.need = 0, 0
end

local mine = { serial = ask.serial, at = now }
local isStarved, isNews = false, false
local function divide(kind, total)
  local asked, rivals = ask[kind], 1
  for _, other in ipairs(others) do
    if other[kind].need > 0 then rivals = rivals + 1 end
  end
  local share = math.max(1, math.floor(total / rivals))
  local free, isOtherShort = total, false
  for _, other in ipairs(others) do
    local theirs, isAsking = other[kind], now - other.at < ${CLAIM_MS}
    local isAhead = isAsking and other.turn and (not before.turn or other.turn < before.turn)
    free = free - math.max(theirs.held, isAhead and math.min(theirs.need, share) or 0)
    isOtherShort = isOtherShort or (isAsking and theirs.isShort) or false
  end
  local given = math.max(0, math.min(asked.need, free))
  -- Half of what is free stays so, for a router that gets its first call.
  if not isOtherShort and free > given then given = math.min(asked.want, given + math.ceil((free - given) / 2)) end
  local held, isShort = math.max(given, asked.keep), given < asked.need
  grant[kind] = given
  mine[kind] = { held = held, need = asked.need, isShort = isShort }
  grant.isContended = grant.isContended or isShort or (isOtherShort and held > 0)
  isStarved = isStarved or given < math.min(asked.need, share)
  isNews = isNews or (isShort and not before[kind].isShort) or (isOtherShort and held < before[kind].held)
end
divide('tokens', ask.tokens.limit - spent)
divide('slots', ask.slots.limit)

if isStarved and not before.turn then account.turns = account.turns + 1 end
if isStarved then mine.turn = before.turn or account.turns end
mine.answer = cjson.encode(grant)
account.routers[ask.router] = mine
redis.call('SET', KEYS[1], cjson.encode(account), 'PX', ${WINDOW_MS + 2 * LEASE_MS})
if isNews then redis.call('PUBLISH', '${NOTICE_CHANNEL}', ask.router .. ' ' .. KEYS[1]) end
return mine.answer
`;
