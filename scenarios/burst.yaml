title: Bursts
question: What happens when a crowd of requests arrives at once?

engine: jmeter
jmeter: ../jmeter/burst.jmx
k6: ../k6/burst.js

burst: 500 # Requests at once. The report shows how closely the engine managed that.
bursts: 2
every: 15s

waitMs: 100

budget: [p95<1s, error-rate<1%]

variants:
  - { name: Sync, route: /api/sample/sync }
  - { name: Async, route: /api/sample/async }

full:
  burst: 5000
  bursts: 4
  every: 3m
  timeout: 3m
