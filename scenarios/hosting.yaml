title: Ways of hosting
question: How many requests a second does each way of hosting sustain within the budget?

k6: ../k6/spike.js # The search sets its stages.
route: / # An MVC Razor page.

warmup: 5s
capacity: { start: 800, steps: 6, duration: 5s }

budget: [p95<100ms, error-rate<0.1%]

variants:
  - { name: Kestrel }
  - { name: nginx over TCP, proxy: nginx }
  - { name: nginx over a Unix socket, proxy: nginx-socket }

full:
  warmup: 10s
  capacity: { start: 800, steps: 10, duration: 30s }
  repeat: 3
