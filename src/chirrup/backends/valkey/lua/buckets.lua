-- Token buckets. A key holds the time at which its bucket is full, and expires then.

local function bucket(name, moment)
  local key = prefix .. 'bucket:' .. name
  return key, math.max(0, (tonumber(call('GET', key)) or 0) - moment)
end

local function owe(key, debt, moment)
  if debt <= 0 then return call('DEL', key) end
  call('SET', key, string.format('%.3f', moment + debt), 'PX', math.ceil(debt))
end

-- Adds what a process has already let through. An excess is owed too, up to one more period.
function ops.spend(spendings)
  local debts, moment = {}, now()
  for i, spending in ipairs(spendings) do
    local name, cost, period = unpack(spending)
    local key, debt = bucket(name, moment)
    debts[i] = math.min(debt + cost, 2 * period)
    owe(key, debts[i], moment)
  end
  return debts
end

-- Takes a token if there is one. Answers whether it did, and the debt.
function ops.take(name, cost, period)
  local moment = now()
  local key, debt = bucket(name, moment)
  if debt + cost > period then return { 0, debt } end
  owe(key, debt + cost, moment)
  return { 1, debt + cost }
end
