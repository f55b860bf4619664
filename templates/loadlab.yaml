# yaml-language-server: $schema=./scenario.schema.json
#
# Run it with `loadlab run loadlab.yaml`; --dry-run shows what would run.
# As it stands it runs against the bundled API. Choose your own server under 1.

title: My service
question: Must this endpoint become async?

# 1. The server. Either let loadlab start a fresh one for each run, on the free port that it puts in PORT
#    (a .NET service also gets it in ASPNETCORE_URLS, and has its thread pool recorded) ...
# command: dotnet run --project ../MyService --configuration Release --no-launch-profile
# ready: /health
# postgres: { seed: seed.sql } # A fresh copy for each run, at ${DATABASE_URL}.
#
#    ... or name one that is already running. Send load only to a server that you may load.
# url: https://staging.example.com
# before: ./restart-staging.sh
# insecure: true # For a self-signed certificate.

# 2. The request. ${NAME} takes a value from the environment, and keeps it out of the results.
# method: POST
# headers: { Authorization: 'Bearer ${API_TOKEN}' }
# body: { productId: 42 }

# 3. The load is the stages at the top of this script. `--engine jmeter` follows them too.
#    Without any `route`, the script sends its own login and requests.
k6: load.js
# rate: 200 # A steady load instead of the stages.
# duration: 30s
# warmup: 5s

# 4. What counts as holding up. With --gate, these decide the exit code.
budget: [p95<500ms, error-rate<1%]
# repeat: 5 # One run gives a ratio; repeats say how sure it is.

# 5. The first variant is the baseline. Each can have its own route, body, env, minThreads, command or url.
variants:
  - { name: Sync, route: /api/sample/sync }
  - { name: Async, route: /api/sample/async }
