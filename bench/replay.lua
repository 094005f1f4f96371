-- Sends the requests in a file, where a NUL ends each. With "once", each is sent a single time.
local requests, position, sent, answered, once = {}, 0, 0, 0, false

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for text in file:read("*a"):gmatch("(%Z+)%z") do requests[#requests + 1] = text end
  once = args[2] == "once"
  if not once then
    delay, response = nil, nil -- wrk is faster without them
  end
end

function request()
  position = position % #requests + 1
  return requests[position]
end

function delay()
  sent = sent + 1
  return sent > #requests and 3600000 or 0
end

function response()
  answered = answered + 1
  if answered == #requests then
    io.write("finished\n")
    io.flush()
  end
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format(
    "result %d %d %d %d %d %d\n", summary.requests, summary.duration, summary.bytes,
    e.connect + e.read + e.write + e.status + e.timeout,
    latency:percentile(50), latency:percentile(99)))
end
