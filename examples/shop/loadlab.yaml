build: npm ci
command: node server.js # listens on $PORT
ready: /products
postgres: { seed: seed.sql } # a fresh database for each run, at $DATABASE_URL
rate: 20 # passes through the flow a second
duration: 8s
flows:
  - name: Browse
    steps:
      - { name: List products, route: /products }
      - { name: List orders, route: /orders }
budget: [p95<500ms, error-rate<1%]
