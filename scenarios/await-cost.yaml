title: The cost of await
question: What does await cost once the CPU is full?

k6: ../k6/spike.js
# A full queue magnifies any change in the machine's speed, so the spike is short, and repeated in turns.
stages: 3s:600,2s:0
vus: 1500 # One for each request. Raise it with the stages.
repeat: 5

method: POST
body: { LotteryUid: lottery-1 }
waitMs: 100
work: 3400 # With ASP.NET's own, about 4 ms of CPU a request, so one core is full at about 240 requests a second.
processors: 1
minThreads: 64

metric: mean
budget: [p95<500ms, error-rate<1%]

variants:
  - { name: Thread.Sleep, route: /Registration/ThreadSleep }
  - { name: One await, route: /Registration/TaskDelay, costOf: Await }
  - { name: Two awaits, route: /Registration/TaskDelayTwice, costOf: Await }
  - { name: ValueTask, route: /Registration/ValueTaskDelay, remedy: ValueTask, versus: One await }

full:
  stages: 20s:600,10s:0
  work: 2600 # Full at about 300 a second, as the published server was.
  vus: 6000
