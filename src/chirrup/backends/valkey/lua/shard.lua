-- What every operation shares. `prefix` is written above this line when an epoch opens.
--
-- Only the node that the epoch began on has this script, because scripts are neither saved nor
-- replicated, and a node that has become a replica refuses it. A flush takes `holds` away.

local call, sub = redis.call, string.sub
local holds = KEYS[1] -- until when each hot key may be served from some process's memory
local board = prefix .. 'board'
local DAY = '86400'
local space -- begins the name of every cached value; clearing the caches moves on to another
local ops = {}

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function lost()
  error('the keys of this epoch were flushed or evicted')
end

function ops.open(is_first)
  call('HSET', holds, '', '0')
  if is_first then
    call('HSET', board, 'version', '', 'start', '0', 'end', '0', 'top', '', 'published', '0')
  end
  return ops.probe(is_first)
end

function ops.probe(is_first)
  if is_first and call('EXPIRE', board, DAY) == 0 then lost() end
  call('EXPIRE', holds, DAY)
  local held, moment = call('HGETALL', holds), now()
  for i = 1, #held, 2 do
    if held[i] ~= '' and tonumber(held[i + 1]) < moment then call('HDEL', holds, held[i]) end
  end
  return 1
end

local function run()
  local replies, generation = {}, call('HGET', holds, '')
  space = generation and prefix .. generation .. ':'
  for i, op in ipairs(cmsgpack.unpack(ARGV[1])) do
    local name, arguments, first_blob, last_blob = unpack(op)
    if name ~= 'open' and not space then lost() end
    if last_blob >= first_blob then
      arguments[#arguments + 1] = { unpack(ARGV, first_blob, last_blob) }
    end
    replies[i] = ops[name](unpack(arguments))
  end
  return replies
end
