-- Has wrk post each line of the file that it is given, in turn, as a form.
local requests, sent = {}, 0

function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/x-www-form-urlencoded" }, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
