-- The board, on the first shard: the journal of new posts, and the slices sealed from it.
-- It is one hash, so it is either whole or lost. Ids are 19 digits, and compare as text.

local writers = prefix .. 'writers'

local function of_board(...)
  local values = call('HMGET', board, ...)
  if not values[1] then lost() end
  return unpack(values)
end

local function raise_top(id)
  if id > of_board('top') then call('HSET', board, 'top', id) end
end

function ops.record(top, blobs)
  raise_top(top)
  call('HSET', board, 'e' .. call('HINCRBY', board, 'end', '1'), blobs[1])
  return 1
end

-- A post is about to be given an id above the top. Until it is recorded, polls stop at that top.
function ops.announce(ticket, patience)
  local top, moment = of_board('top'), now()
  call('ZREMRANGEBYSCORE', writers, '0', moment)
  call('ZADD', writers, moment + patience, top .. ticket)
  call('EXPIRE', writers, DAY)
  return top
end

function ops.retract(member)
  return call('ZREM', writers, member)
end

function ops.follow(known_version, position, known_filters)
  local version, first, last, horizon = of_board('version', 'start', 'end', 'top')
  local writer = call('ZRANGEBYSCORE', writers, now(), '+inf', 'LIMIT', '0', '1')[1]
  if writer then horizon = sub(writer, 1, -17) end
  local directory, filters, entries = '', {}, {}
  if version ~= known_version then
    local names
    position, directory, names = first, of_board('directory', 'names')
    for name in names:gmatch('%S+') do
      if not known_filters:find(name, 1, true) then
        filters[#filters + 1] = { name, of_board('f' .. name) }
      end
    end
  end
  for i = position + 1, tonumber(last) do entries[#entries + 1] = of_board('e' .. i) end
  return { version, tonumber(last), horizon, table.concat(entries), directory, filters }
end

function ops.take_turn(milliseconds)
  return call('SET', prefix .. 'turn', '', 'NX', 'PX', milliseconds) and 1 or 0
end

function ops.authors(name)
  return call('HGET', board, 'a' .. name)
end

-- Replaces the journal up to `position` with slices. Each new one has a filter and its authors.
function ops.seal(old_version, version, position, top, names, added, dropped, blobs)
  local current, first = of_board('version', 'start')
  if current ~= old_version then return 0 end
  position = math.max(position, first)
  raise_top(top)
  call('HSET', board, 'version', version, 'start', position, 'names', names, 'directory', blobs[1])
  for i, name in ipairs(added) do
    call('HSET', board, 'f' .. name, blobs[2 * i], 'a' .. name, blobs[2 * i + 1])
  end
  for _, name in ipairs(dropped) do call('HDEL', board, 'f' .. name, 'a' .. name) end
  for i = first + 1, position do call('HDEL', board, 'e' .. i) end
  call('DEL', prefix .. 'turn')
  return 1
end

-- Live updates are numbered, so that a listener knows when it has missed one.
function ops.published()
  return tonumber((of_board('published')))
end

function ops.publish(blobs)
  local number = ops.published() + 1
  call('HINCRBY', board, 'published', '1')
  return call('PUBLISH', prefix .. 'live', string.format('%d ', number) .. blobs[1])
end
