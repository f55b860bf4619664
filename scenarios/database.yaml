title: A slow database query
question: At how many users does a blocking query fall behind?

k6: ../k6/think-time.js
jmeter: ../jmeter/think-time.jmx

sweep: { users: [2, 20, 60] }
joinPerSecond: 10
think: [500ms, 1s]
duration: 15s

database: true # A real PostgreSQL, behind a pool of 200 connections.
waitMs: 1000 # How long the query takes.
processors: 1

budget: [p95<1500ms, error-rate<1%]

variants:
  - { name: Sync, route: /api/db/sync }
  - { name: Async, route: /api/db/async }
  # Only at the highest load of the default size, and of the full size.
  - { name: 'Sync, 250 threads', route: /api/db/sync, minThreads: 250, only: [60, 200] }

full:
  sweep: { users: [75, 150, 200] }
  duration: 15m
  waitMs: 5000
  timeout: 3m
  budget: [p95<7500ms, error-rate<1%]
