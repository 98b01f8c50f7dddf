-- For wrk with one connection to a thread: asks for each path in turn, and counts the replies that are not right.
-- Each line of the file named by the first argument is a path, then the files that hold its right bodies.

local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  cases = {}
  current = 0
  wrong = 0
  for line in io.lines(arguments[1]) do
    local words = line:gmatch("%S+")
    local case = { request = wrk.format("GET", words()), right = {} }
    for name in words do
      case.right[io.open(name, "rb"):read("*a")] = true
    end
    table.insert(cases, case)
  end
end

function request()
  current = current % #cases + 1
  return cases[current].request
end

function response(status, _, body)
  if not started then
    started = true
    io.write("started\n")
    io.flush()
  end
  if status ~= 200 or not cases[current].right[body] then
    wrong = wrong + 1
  end
end

function done(summary)
  local errors = summary.errors
  local total = 0
  for _, thread in ipairs(threads) do
    total = total + thread:get("wrong")
  end
  print(("result: %d wrong, %d failed"):format(total, errors.connect + errors.read + errors.write + errors.timeout))
end
