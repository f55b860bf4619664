title: The cost of await
question: What does await cost once the CPU is full?

k6: ../k6/spike.js
# A full queue magnifies any change in the machine's speed, so the spike is short, and repeated in turns.
stages: 4s:600,2s:0
repeat: 5

method: POST
body: { LotteryUid: lottery-1 }
waitMs: 100
work: 3000 # About 3.5 ms of CPU a request, so one core is full at half the peak, as the published server was.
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
  vus: 6000 # More requests wait at once than the script expects.
