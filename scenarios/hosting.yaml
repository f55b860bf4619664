title: Ways of hosting
question: How many requests a second does each way of hosting sustain, and at what cost in CPU?

k6: ../k6/spike.js # The search sets its stages.
route: / # An MVC Razor page.

warmup: 1s
# After the search, each of the cpuRounds gives every variant 800 a second, or less if one did not sustain that.
capacity: { start: 800, steps: 5, duration: 3s, cpuRounds: 8 }

budget: [p95<100ms, error-rate<0.1%]

variants:
  - { name: Kestrel }
  - { name: nginx over TCP, proxy: nginx, costOf: nginx }
  - { name: nginx over a Unix socket, proxy: nginx-socket, remedy: A Unix socket, versus: nginx over TCP }

full:
  warmup: 10s
  capacity: { start: 800, steps: 10, duration: 30s, cpuRounds: 6 }
  repeat: 3
