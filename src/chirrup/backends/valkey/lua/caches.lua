-- A cached value is a list: a head, then a tail of 12-byte entries. See packing.py.
-- No entry is ever pushed twice, so the last one is the value's version.

local LEASE, WINDOW = 76, 87 -- a head's first byte: L, W
local UNKNOWN = '????????????'
local LEASE_SECONDS, VALUE_SECONDS = '10', '21600'
local LONGEST_TAIL = 96

local function lifetime(head)
  return head:byte() == WINDOW and DAY or VALUE_SECONDS
end

-- Returns what differs from the versions given. The first `wanted` names get a lease if absent.
function ops.read(names, wanted, hot, hold, flavour, blobs)
  local versions, lease = blobs[1], blobs[2]
  local changed, asked = {}, nil

  local function fetch(name)
    local list = call('LRANGE', space .. name, '0', '-1')
    local head = list[1]
    if not head then return nil end
    -- A delivery changes how a lease reads, so that later readers join no load from before it.
    if head:byte() == LEASE then return { list[2] and head .. list[#list] or head } end
    if head:byte() ~= WINDOW and sub(head, 2, 9) ~= flavour then return nil end
    call('EXPIRE', space .. name, lifetime(head))
    return { head, table.concat(list, '', 2) }
  end

  -- The caller has not seen this value, so cannot know which keys it will want next.
  local function send_needs(head)
    if head:byte() == WINDOW then return end
    if not asked then
      asked = {}
      for _, name in ipairs(names) do asked[name] = true end
    end
    for name in sub(head, 10, head:find('\n', 10, true)):gmatch('%S+') do
      if not asked[name] then
        asked[name] = true
        local found = fetch(name)
        if found and found[2] then
          changed[#changed + 1] = { name, found[1], found[2] }
          send_needs(found[1])
        end
      end
    end
  end

  for i = 1, #names do
    local key, version = space .. names[i], sub(versions, i * 12 - 11, i * 12)
    if version == UNKNOWN or call('LINDEX', key, '-1') ~= version then
      local found = fetch(names[i])
      if not found and i <= wanted then
        call('DEL', key)
        call('RPUSH', key, lease)
        call('EXPIRE', key, LEASE_SECONDS)
        found = { lease }
      end
      found = found or { '' }
      changed[#changed + 1] = { i - 1, found[1], found[2] or '' }
      if found[2] and version == UNKNOWN then send_needs(found[1]) end
    end
  end
  if hot[1] then
    local deadline = now() + hold + 1
    for _, name in ipairs(hot) do call('HSET', holds, name, deadline) end
  end
  return changed
end

-- A writer removes the lease with the key, so a fill that it overtook changes nothing.
function ops.fill(names, blobs)
  local leases, version = blobs[1], blobs[2]
  for i, name in ipairs(names) do
    local key, head = space .. name, blobs[i + 2]
    if call('LINDEX', key, '0') == sub(leases, i * 13 - 12, i * 13) then
      call('LSET', key, '0', head)
      call('RPUSH', key, version)
      call('EXPIRE', key, lifetime(head))
    end
  end
  return 1
end

-- The milliseconds until no process serves any of these keys from its own memory.
local function still_held(kind, keys)
  local latest = 0
  if call('HLEN', holds) == 1 then return 0 end
  for first = 1, #keys, 1000 do
    local names = {}
    for i = first, math.min(first + 999, #keys) do names[#names + 1] = kind .. keys[i] end
    for _, deadline in ipairs(call('HMGET', holds, unpack(names))) do
      if deadline then latest = math.max(latest, deadline) end
    end
  end
  return math.max(0, latest - now())
end

function ops.expire(names)
  for _, name in ipairs(names) do call('DEL', space .. name) end
  return still_held('', names)
end

function ops.clear()
  space = prefix .. call('HINCRBY', holds, '', '1') .. ':'
  return 1
end

-- Moves the tail into the head, all but the version. The floor rises past the ids that no longer
-- fit, to the end of their newest millisecond: a whole id does not fit a Lua number.
local function compact(key, size)
  local list = call('LRANGE', key, '0', '-2')
  local head = list[1]
  if head:byte() ~= WINDOW then return end
  local fresh = table.concat(list, '', 2):gsub('(........)....', '%1')
  if #fresh > size * 8 then head, fresh = head .. fresh, '' end
  local dropped = (#head + #fresh - 9) / 8 - size
  if dropped > 0 then
    local newest = 0
    for first = 0, dropped, 1000 do
      local times = '<' .. string.rep('xxi6', math.min(1000, dropped + 1 - first))
      local found = { struct.unpack(times, head, 2 + first * 8) }
      newest = math.max(newest, unpack(found, 1, #found - 1))
    end
    head = struct.pack('<Bi2i6', WINDOW, -1, newest) .. sub(head, 10 + dropped * 8) .. fresh
  else
    head = head .. fresh
  end
  call('LTRIM', key, '-2', '-1')
  call('LSET', key, '0', head)
end

-- RPUSHX passes over windows that nobody reads, and reaches those that are being loaded.
function ops.deliver(groups, size, blobs)
  local wait = 0
  for g, group in ipairs(groups) do
    local kind, keys = group[1], group[2]
    local start, entry = space .. kind, sub(blobs[1], g * 12 - 11, g * 12)
    for i = 1, #keys do
      local key = start .. keys[i]
      if call('RPUSHX', key, entry) > LONGEST_TAIL then compact(key, size) end
    end
    wait = math.max(wait, still_held(kind, keys))
  end
  return wait
end

-- Adds one process's reads to each key's count for this second. Returns everyone's rates.
function ops.tally(names, reads)
  local second = math.floor(now() / 1000)
  local current, previous = prefix .. 'reads' .. second, prefix .. 'reads' .. (second - 1)
  local rates = {}
  for i, name in ipairs(names) do
    local so_far = call('HINCRBY', current, name, reads[i])
    rates[i] = math.max(so_far, call('HGET', previous, name) or 0)
  end
  call('EXPIRE', current, '3')
  return rates
end
